"""Posts to mentions: matching, joining replies to their parents, and the model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from goodword.config import Config
from goodword.domain.mentions import WITH_PARENT, Correction, Mention, mention_key
from goodword.domain.posts import Outcome, Post, Premise, WaitingReply, likeliest_parent
from goodword.nlp.model import Model, Prediction, Request
from goodword.pipeline.aliases import deletions_by_alias, is_aliased
from goodword.pipeline.amendments import corrected, irrelevant
from goodword.pipeline.erase import void_check, withdraw
from goodword.store.base import ERASED, Store
from goodword.watchlist.watchlist import Watchlist


@dataclass
class Analysed:
    """Nothing here is stored yet. Store `mentions` and `threads` before deleting `answered`."""

    mentions: list[Mention] = field(default_factory=list)
    threads: list[Premise | WaitingReply] = field(default_factory=list)
    answered: list[WaitingReply] = field(default_factory=list)
    outcomes: Counter[Outcome] = field(default_factory=Counter)


@dataclass(frozen=True)
class _Job:
    post: Post
    parent: Premise | None
    request: Request
    # The key of the post's mention of each brand that it counts toward.
    keys: dict[str, str]

    @property
    def revision(self) -> int:
        return WITH_PARENT if self.parent else 0

    def _names(self, brands: Iterable[str]) -> tuple[str, ...]:
        spans = (span for brand in brands for span in self.request.brands[brand])
        return tuple(dict.fromkeys(self.post.text[start:end] for start, end in spans))

    def mention(self, brand: str, reading: Prediction) -> Mention:
        others = (name for name in self.request.brands if name != brand and name not in reading.ruled_out)
        return Mention(
            key=self.keys[brand],
            time_ms=self.post.time_ms,
            brand=brand,
            post=self.post,
            toward=reading.brands.get(brand),
            names=self._names([brand]),
            other_names=self._names(others),
            overall=reading.sentiment,
            stance=reading.stance if self.parent and self.parent.brand == brand else None,
            entities=reading.entities,
            aspects=reading.aspects,
            emotion=reading.emotion,
            complaint=reading.complaint,
            recommends=reading.recommends,
            opinions=reading.opinions,
            relations=reading.relations,
            model=reading.model,
            revision=self.revision,
        )


class Analyser:
    """A call that fails can be made again.

    A brand's post and the replies to it must not be taken by two intakes at the same time, or each may
    miss the other.
    """

    def __init__(self, store: Store, model: Model, config: Config) -> None:
        self._store = store
        self._model = model
        self.watchlist = Watchlist(config.brands, any_declared=not config.brands)
        self._watched = config.brands.keys()
        self._stored_brands: list[str] | None = None

    def withdraw(
        self,
        posts: Sequence[Post],
        arrival_ms: int,
        before_deleting: Callable[[Sequence[Mention]], None] = lambda _: None,
    ) -> list[Mention]:
        """Call it before `take`. It applies the deletions and edits, and returns the mentions that went."""

        def apply(changes: Sequence[Post]) -> list[Mention]:
            if not changes:
                return []
            return withdraw(self._store, changes, self._brands(), self._is_ours, arrival_ms, before_deleting)

        removed = apply([post for post in posts if post.deleted or post.version])
        aliased = [post for post in posts if is_aliased(post) and (post.reply_to or self._is_ours(post))]
        return removed + apply(deletions_by_alias(self._store, aliased, posts))

    def _brands(self) -> set[str]:
        # With no brands configured, any post can bring a new one.
        if self._stored_brands is None or not self._watched:
            self._stored_brands = self._store.brands()
        return {*self._watched, *self._stored_brands}

    def _is_ours(self, post: Post) -> bool:
        return bool(self.watchlist.request(post).brands or self.watchlist.owner(post.author))

    def take(self, inputs: Sequence[Post], arrival_ms: int) -> Analysed:
        """It only reads the store."""
        outcome, posts = Analysed(), [post for post in inputs if not post.deleted]
        distinct = {(post.key, post.version): post for post in reversed(posts)}
        outcome.outcomes["deletion"], outcome.outcomes["repeated"] = (
            len(inputs) - len(posts),
            len(posts) - len(distinct),
        )
        is_void = void_check(self._store, distinct.values())
        fresh = [post for post in reversed(distinct.values()) if not is_void(post)]
        outcome.outcomes.update(filter(None, map(is_void, distinct.values())))

        premises = [
            Premise(key=post.key, time_ms=post.time_ms, group=post.address, brand=brand, post=post)
            for post in fresh
            # Replies go to the original, whose words are not the brand's.
            if (brand := self.watchlist.owner(post.author))
            and not post.reposted_person
            and not post.repost_of
        ]
        if premises:
            outcome.answered += self._store.scan(WaitingReply, {premise.group for premise in premises})
        rereads = [
            reply.post for reply in outcome.answered if (reply.key, reply.post.version) not in distinct
        ]
        jobs = self._jobs([*fresh, *rereads], premises)

        outcome.threads += premises
        outcome.threads += [
            WaitingReply(key=job.post.key, time_ms=arrival_ms, group=address, post=job.post)
            for job in jobs
            if (address := job.post.parent_address) and not job.parent and self._may_answer_a_brand(job.post)
        ]
        outcome.mentions = self._new_mentions(jobs)
        stored = {mention.post.key for mention in outcome.mentions}
        outcome.outcomes.update(self._fate(job, stored) for job in jobs[: len(fresh)])
        return outcome

    def _may_answer_a_brand(self, post: Post) -> bool:
        return post.reply_to_author is None or self.watchlist.owner(post.reply_to_author) is not None

    def _fate(self, job: _Job, stored: set[str]) -> Outcome:
        if job.keys:
            return "stored" if job.post.key in stored else "repeated"
        return "own post" if self.watchlist.owner(job.post.author) else "no brand"

    def _jobs(self, posts: Sequence[Post], new_premises: Iterable[Premise]) -> list[_Job]:
        addresses = {address for post in posts if (address := post.parent_address)}
        premises_at: dict[str | None, list[Premise]] = defaultdict(list)
        for premise in (*(self._store.scan(Premise, addresses) if addresses else ()), *new_premises):
            premises_at[premise.group].append(premise)

        jobs = []
        for post in posts:
            parent = likeliest_parent(post, premises_at.get(post.parent_address, ()))
            request = self.watchlist.request(post, parent.post if parent else None)
            owner = self.watchlist.owner(post.author)
            keys = {
                brand: mention_key(post.key, brand, post.version)
                for brand in request.brands
                if brand != owner
            }
            jobs.append(_Job(post, parent, request, keys))
        return jobs

    def _new_mentions(self, jobs: Sequence[_Job]) -> list[Mention]:
        keys = [key for job in jobs for key in job.keys.values()]
        corrections = self._store.get(Correction, keys)
        known = self._store.revisions(keys) | dict.fromkeys(irrelevant(corrections), ERASED)
        due = [
            (job, brands)
            for job in jobs
            if (brands := [brand for brand, key in job.keys.items() if known.get(key, -1) < job.revision])
        ]
        readings = self._model.predict([job.request for job, _ in due]) if due else []
        mentions = []
        for (job, brands), reading in zip(due, readings, strict=True):
            for brand in brands:
                if brand in reading.ruled_out:
                    del job.keys[brand]
                else:
                    mentions.append(corrected(job.mention(brand, reading), corrections.get(job.keys[brand])))
        return mentions
