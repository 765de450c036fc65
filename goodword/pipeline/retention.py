"""Deleting what has outlived its use."""

import threading
from contextlib import suppress

from goodword.config import Config
from goodword.domain.alerts import Forecast
from goodword.domain.clock import now_ms
from goodword.domain.errors import GoodwordError
from goodword.domain.mentions import Mention
from goodword.domain.posts import Alias, Premise
from goodword.domain.scores import ImageDay
from goodword.domain.sources import DeadLetter
from goodword.domain.times import DAY_MS, HOUR_MS
from goodword.pipeline.scores import ScoreWriter
from goodword.store.base import Store
from goodword.store.filters import Period

# How long after its arrival a reply can still be joined to a parent that comes late.
_REPLY_WAIT_MS = 7 * DAY_MS
# Longer than any network can replay.
_FIREHOSE_MEMORY_MS = 2 * DAY_MS
# Elasticsearch keeps what was just deleted for its replicas, so the purge at an erasure misses some.
_PURGED_AGAIN_MS = 3 * HOUR_MS


def expire_old_records(store: Store, config: Config, now_ms: int) -> None:
    store.waiting_replies.expire(now_ms - _REPLY_WAIT_MS)
    store.withdrawals.expire(now_ms - _FIREHOSE_MEMORY_MS)
    if any(now_ms - erasure.time_ms < _PURGED_AGAIN_MS for erasure in store.last_erasure.all()):
        store.purge()
    if config.retention_days:
        before_ms, scores = now_ms - config.retention_days * DAY_MS, ScoreWriter(store)
        scores.note(store.mentions(Period(until_ms=before_ms)))
        for kind in (Mention, Premise, DeadLetter, Alias, Forecast, ImageDay):
            store.expire(kind, before_ms)
        scores.flush()


class Retention:
    """Expires old records once an hour, and clears the text index of removed words meanwhile."""

    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config, self._last_ms = store, config, 0

    def run_if_due(self) -> None:
        if now_ms() - self._last_ms > HOUR_MS:
            expire_old_records(self._store, self._config, now_ms())
            self._last_ms = now_ms()
            threading.Thread(target=self._tidy, name="tidy", daemon=True).start()

    def _tidy(self) -> None:
        # The monitor's own work reports a store that fails.
        with suppress(GoodwordError):
            self._store.tidy()
