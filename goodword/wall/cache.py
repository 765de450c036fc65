"""Keeps the answers that read every mention from crowding out the monitor."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable

from goodword.views import Row

# An answer quicker than this is always made afresh.
_CHEAP_SECONDS = 0.25
# A slower one is reused for this many times as long as it took.
_REUSE_FACTOR = 20


class AnswerCache:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[Hashable, tuple[float, list[Row]]] = {}

    def rows(self, question: Hashable, answer: Callable[[], Iterable[Row]]) -> list[Row]:
        # One at a time, so that screens that ask together share the work.
        with self._lock:
            started = time.monotonic()
            self._kept = {asked: kept for asked, kept in self._kept.items() if kept[0] > started}
            if question in self._kept:
                return self._kept[question][1]
            rows = list(answer())
            if (took := time.monotonic() - started) > _CHEAP_SECONDS:
                self._kept[question] = (started + took * _REUSE_FACTOR, rows)
            return rows
