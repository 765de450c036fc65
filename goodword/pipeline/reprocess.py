"""Applying the present watch list and model to the posts that are stored.

Each mention notes what the model was asked and which model answered, so a run that was killed passes quickly
over what it had done.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from goodword.config import Config
from goodword.domain.batching import batched
from goodword.domain.clock import now_ms
from goodword.domain.mentions import Mention, mention_key
from goodword.domain.posts import Premise, StoredPost
from goodword.domain.records import Record
from goodword.nlp.model import Model, Request
from goodword.pipeline.analyse import Analyser, Job
from goodword.pipeline.commit import commit
from goodword.pipeline.scores import ScoreWriter
from goodword.sources.batch import MAX_POSTS_IN_A_BATCH
from goodword.store.base import Store
from goodword.store.brands import BrandDirectory
from goodword.store.filters import Period

Effect = Literal["added", "reread", "excluded", "restored"]


def _stored_posts(store: Store, period: Period) -> Iterator[Sequence[Mention | StoredPost]]:
    """Batches of every brand's, since a post about one may now match another."""
    yield from batched(store.scan(Premise, period=period), MAX_POSTS_IN_A_BATCH)
    for page in store.pages(period, "oldest", with_excluded=True):
        yield from batched(page, MAX_POSTS_IN_A_BATCH)
    replies = [
        each for each in store.waiting_replies.all() if period.since_ms <= each.post.time_ms < period.until_ms
    ]
    yield from batched(replies, MAX_POSTS_IN_A_BATCH)


def _orphans(store: Store, records: Sequence[Record], watched: Collection[str]) -> set[str]:
    """The keys of the replies whose parents have since gone. Without those they can't be judged again."""
    replies = [
        each for each in records if isinstance(each, Mention) and each.with_parent and each.brand in watched
    ]
    parents = {
        each.address for each in store.premises.at({each.post.parent_address or "" for each in replies})
    }
    return {each.post.key for each in replies if each.post.parent_address not in parents}


def reprocess(
    store: Store, model: Model, config: Config, brands: Collection[str] | None, period: Period
) -> Iterator[tuple[int, Counter[Effect]]]:
    """Bring the mentions of some brands, or of all, up to date. Gives each batch's size and effects."""
    analyser = Analyser(store, model, config)
    watched = BrandDirectory(store).watched(config)
    model_name = model.predict([Request("")])[0].model
    before: dict[str, Mention | None] = {}

    def is_due(job: Job, brand: str, stored: Mention | None) -> bool:
        before[mention_key(job.post.key, brand, job.post.version)] = stored
        is_current = (
            stored and not stored.unmatched and (stored.request, stored.model) == (job.digest, model_name)
        )
        return (brands is None or brand in brands) and not is_current

    for batch in _stored_posts(store, period):
        orphans = _orphans(store, batch, watched)
        # With no watch list, only a post's own `brand` field says what it is about.
        records = [
            each for each in batch if (config.brands or each.post.brand) and each.post.key not in orphans
        ]
        before.clear()
        found = analyser.analyse([each.post for each in records], now_ms(), is_due)
        own = [
            each for each in records if isinstance(each, Mention) and (brands is None or each.brand in brands)
        ]
        unmatched = (each for each in own if each.key not in found.matched and not each.unmatched)
        # Should it come back, that is no news to the detectors.
        due = [replace(each, unmatched=True, reprocessed="added") for each in unmatched]
        effects = Counter[Effect]({"excluded": len(due)})
        for mention in found.mentions:
            old = before[mention.key]
            effects["added" if not old else "restored" if old.unmatched else "reread"] += 1
            due.append(replace(mention, reprocessed=(old.reprocessed or "reread") if old else "added"))
        premises = [each for each in found.threads if isinstance(each, Premise)]
        commit(store, [*due, *premises], found.joined if brands is None else ())
        yield len(records), effects
    ScoreWriter(store).rebuild()
