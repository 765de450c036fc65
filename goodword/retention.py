"""Deleting what has outlived its use."""

from goodword.config import Config
from goodword.records import DeadLetter, Mention, Premise, WaitingReply
from goodword.store.base import Store
from goodword.times import DAY_MS

# How long after its arrival a reply can still be joined to a parent that comes late.
_REPLY_WAIT_MS = 7 * DAY_MS


def expire_old_records(store: Store, config: Config, now_ms: int) -> None:
    store.expire(WaitingReply, now_ms - _REPLY_WAIT_MS)
    if config.retention_days:
        for kind in (Mention, Premise, DeadLetter):
            store.expire(kind, now_ms - config.retention_days * DAY_MS)
