"""Posts to mentions: matching, joining replies to their parents, and the model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import msgspec

from goodword.config import Config
from goodword.domain.identities import digest
from goodword.domain.mentions import Mention, Tombstone, mention_key
from goodword.domain.posts import Outcome, Post, Premise, WaitingReply, likeliest_parent
from goodword.nlp.model import Model, Prediction, Request
from goodword.pipeline.erase import void_check
from goodword.store.base import Store
from goodword.store.brands import BrandDirectory, with_brand_ids
from goodword.watchlist.watchlist import Watchlist


@dataclass
class Analysed:
    """What is to be committed: `mentions` and `threads` are stored, and then `joined` are deleted."""

    mentions: list[Mention] = field(default_factory=list)
    threads: list[Premise | WaitingReply] = field(default_factory=list)
    joined: list[WaitingReply] = field(default_factory=list)
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    # The keys of all the posts' mentions, those that were stored already too.
    matched: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Job:
    """One post, and what the model is to be asked of it."""

    post: Post
    parent: Premise | None
    request: Request
    # The id of each brand that the post counts toward, by its name.
    brands: dict[str, str]

    @cached_property
    def keys(self) -> dict[str, str]:
        return {
            name: mention_key(self.post.key, brand, self.post.version) for name, brand in self.brands.items()
        }

    @cached_property
    def digest(self) -> str:
        return digest(msgspec.json.encode(self.request))

    def _names(self, brands: Iterable[str]) -> tuple[str, ...]:
        spans = (span for brand in brands for span in self.request.brands[brand])
        return tuple(dict.fromkeys(self.post.text[start:end] for start, end in spans))

    def mention(self, name: str, prediction: Prediction) -> Mention:
        others = (
            other for other in self.request.brands if other != name and other not in prediction.ruled_out
        )
        return Mention(
            key=self.keys[name],
            time_ms=self.post.time_ms,
            brand=self.brands[name],
            post=self.post,
            toward=prediction.brands.get(name),
            names=self._names([name]),
            other_names=self._names(others),
            overall=prediction.sentiment,
            stance=prediction.stance if self.parent and self.parent.brand == self.brands[name] else None,
            entities=prediction.entities,
            aspects=prediction.aspects,
            emotion=prediction.emotion,
            complaint=prediction.complaint,
            recommends=prediction.recommends,
            opinions=prediction.opinions,
            relations=prediction.relations,
            model=prediction.model,
            request=self.digest,
            with_parent=self.parent is not None,
        )


# Whether a job's mention of a brand is to be made, given the one that is stored.
IsDue = Callable[[Job, str, Mention | None], bool]


def _is_missing(job: Job, _: str, stored: Mention | None) -> bool:
    return not stored or stored.unmatched or bool(job.parent and not stored.with_parent)


class Analyser:
    """Matches posts to brands, and has the model analyse them. A call that fails can be made again.

    A brand's post and the replies to it must not be with two analysers at once, or each may miss the other.
    """

    def __init__(self, store: Store, model: Model, config: Config) -> None:
        self._store, self._model = store, model
        self.watchlist = Watchlist(config.brands, any_declared=not config.brands)
        self._ids = {name: brand.id for name, brand in with_brand_ids(store, config).brands.items()}
        self._directory = BrandDirectory(store)

    def _id(self, name: str) -> str:
        return self._ids.get(name) or self._directory.register(name)

    def owner(self, post: Post) -> str | None:
        """The name of the brand that wrote a post."""
        return self.watchlist.owner(post.author, post.network)

    def is_ours(self, post: Post) -> bool:
        return bool(self.watchlist.request(post).brands or self.owner(post))

    def analyse(self, inputs: Sequence[Post], arrival_ms: int, is_due: IsDue = _is_missing) -> Analysed:
        """Analyse the posts that are neither void nor stored already. It stores none of them."""
        found, posts = Analysed(), [post for post in inputs if not post.deleted]
        distinct = {(post.key, post.version): post for post in reversed(posts)}
        found.outcomes["deletion"], found.outcomes["repeated"] = (
            len(inputs) - len(posts),
            len(posts) - len(distinct),
        )
        is_void = void_check(self._store, distinct.values())
        fresh = [post for post in reversed(distinct.values()) if not is_void(post)]
        found.outcomes.update(filter(None, map(is_void, distinct.values())))

        premises = [
            Premise(key=post.key, time_ms=post.time_ms, brand=self._id(name), post=post)
            for post in fresh
            # Replies go to the original, whose words are not the brand's.
            if (name := self.owner(post)) and not post.reposted_account and not post.repost_of
        ]
        found.joined += self._store.waiting_replies.replying_to({premise.address for premise in premises})
        rereads = [reply.post for reply in found.joined if (reply.key, reply.post.version) not in distinct]
        jobs = self._jobs([*fresh, *rereads], premises)

        found.threads += premises
        found.threads += [
            WaitingReply(key=job.post.key, time_ms=arrival_ms, post=job.post)
            for job in jobs
            if job.post.parent_address and not job.parent and self._may_answer_a_brand(job.post)
        ]
        found.mentions = self._predict(jobs, is_due)
        found.matched = {key for job in jobs for key in job.keys.values()}
        stored = {mention.post.key for mention in found.mentions}
        found.outcomes.update(self._outcome(job, stored) for job in jobs[: len(fresh)])
        return found

    def _may_answer_a_brand(self, post: Post) -> bool:
        return (
            post.reply_to_author is None
            or self.watchlist.owner(post.reply_to_author, post.network) is not None
        )

    def _outcome(self, job: Job, stored: set[str]) -> Outcome:
        if job.keys:
            return "stored" if job.post.key in stored else "repeated"
        return "own post" if self.owner(job.post) else "no brand"

    def _jobs(self, posts: Sequence[Post], new_premises: Iterable[Premise]) -> list[Job]:
        addresses = {address for post in posts if (address := post.parent_address)}
        premises_at: dict[str | None, list[Premise]] = defaultdict(list)
        for premise in (*self._store.premises.at(addresses), *new_premises):
            if self.owner(premise.post):
                premises_at[premise.address].append(premise)

        jobs = []
        for post in posts:
            parent, owner = likeliest_parent(post, premises_at.get(post.parent_address, ())), self.owner(post)
            request = self.watchlist.request(post, parent.post if parent else None)
            jobs.append(
                Job(post, parent, request, {name: self._id(name) for name in request.brands if name != owner})
            )
        return jobs

    def _predict(self, jobs: Sequence[Job], is_due: IsDue) -> list[Mention]:
        keys = {key for job in jobs for key in job.keys.values()}
        stored = self._store.get(Mention, keys)
        deleted = self._store.get(Tombstone, keys - stored.keys())

        def due_names(job: Job) -> list[str]:
            living = ((name, key) for name, key in job.keys.items() if key not in deleted)
            return [name for name, key in living if is_due(job, job.brands[name], stored.get(key))]

        due = [(job, names) for job in jobs if (names := due_names(job))]
        predictions = self._model.predict([job.request for job, _ in due]) if due else []
        mentions = []
        for (job, names), prediction in zip(due, predictions, strict=True):
            for name in names:
                if name in prediction.ruled_out:
                    del job.keys[name]
                else:
                    mentions.append(job.mention(name, prediction))
        return mentions
