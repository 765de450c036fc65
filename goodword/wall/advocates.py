"""Keeps the ranking of advocates, which reads every mention, from crowding out the monitor."""

import threading
import time

from goodword.store.base import Store
from goodword.views import Row, advocate_rows

# A ranking quicker than this is always made afresh.
_CHEAP_SECONDS = 0.25
# A slower one is reused for this many times as long as it took.
_REUSE_FACTOR = 20


class AdvocateCache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._kept: dict[tuple[str | None, int], tuple[float, list[Row]]] = {}

    def rows(self, brand: str | None, limit: int) -> list[Row]:
        # One at a time, so that screens that ask together share the work.
        with self._lock:
            started = time.monotonic()
            self._kept = {query: kept for query, kept in self._kept.items() if kept[0] > started}
            if (brand, limit) in self._kept:
                return self._kept[brand, limit][1]
            rows = advocate_rows(self._store, brand, limit)
            if (took := time.monotonic() - started) > _CHEAP_SECONDS:
                self._kept[brand, limit] = (started + took * _REUSE_FACTOR, rows)
            return rows
