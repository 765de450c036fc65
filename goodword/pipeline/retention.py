"""Deleting what has outlived its use."""

from goodword.config import Config
from goodword.domain.alerts import Forecast
from goodword.domain.mentions import Answer, Correction, Mention
from goodword.domain.posts import Premise, WaitingReply, Withdrawal
from goodword.domain.records import LastErasure
from goodword.domain.sources import DeadLetter
from goodword.domain.times import DAY_MS, HOUR_MS
from goodword.pipeline.aliases import Alias
from goodword.pipeline.erase import drop_void
from goodword.pipeline.snapshots import Snapshots, snapshot_brands
from goodword.store.base import MentionQuery, Store

# How long after its arrival a reply can still be joined to a parent that comes late.
_REPLY_WAIT_MS = 7 * DAY_MS
# Longer than any network can replay.
_FIREHOSE_MEMORY_MS = 2 * DAY_MS
# Elasticsearch keeps what was just deleted for its replicas, so the purge at an erasure misses some.
_PURGED_AGAIN_MS = 3 * HOUR_MS


def expire_mentions(store: Store, before_ms: int) -> None:
    """Drop the older mentions, and take them out of any snapshots of the scores."""
    snapshots = Snapshots(store)
    if snapshot_brands(store):
        snapshots.note(store.mentions(MentionQuery(until_ms=before_ms)))
    for kind in (Correction, Answer, Mention):
        store.expire(kind, before_ms)
    snapshots.flush()


def expire_old_records(store: Store, config: Config, now_ms: int) -> None:
    store.expire(WaitingReply, now_ms - _REPLY_WAIT_MS)
    # A repost that is set aside as not about its brand has no mention by which a deletion could find it.
    drop_void(store, [each for each in store.scan(Correction) if each.verdict == "irrelevant"])
    store.expire(Withdrawal, now_ms - _FIREHOSE_MEMORY_MS)
    if any(now_ms - erasure.time_ms < _PURGED_AGAIN_MS for erasure in store.scan(LastErasure)):
        store.purge()
    if config.retention_days:
        before_ms = now_ms - config.retention_days * DAY_MS
        expire_mentions(store, before_ms)
        for kind in (Premise, DeadLetter, Alias, Forecast):
            store.expire(kind, before_ms)
