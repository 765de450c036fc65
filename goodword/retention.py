"""Deleting what has outlived its use."""

from goodword.alerts.records import Forecast
from goodword.aliases import Alias
from goodword.config import Config
from goodword.controls import expire_mentions
from goodword.records import DeadLetter, Premise, WaitingReply, Withdrawal
from goodword.store.base import Store
from goodword.times import DAY_MS

# How long after its arrival a reply can still be joined to a parent that comes late.
_REPLY_WAIT_MS = 7 * DAY_MS
# Longer than any network can replay.
_FIREHOSE_MEMORY_MS = 2 * DAY_MS


def expire_old_records(store: Store, config: Config, now_ms: int) -> None:
    store.expire(WaitingReply, now_ms - _REPLY_WAIT_MS)
    store.expire(Withdrawal, now_ms - _FIREHOSE_MEMORY_MS)
    if config.retention_days:
        before_ms = now_ms - config.retention_days * DAY_MS
        expire_mentions(store, before_ms)
        for kind in (Premise, DeadLetter, Alias, Forecast):
            store.expire(kind, before_ms)
