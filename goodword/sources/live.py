"""The merging of live sources, each read in its own thread, into one stream of batches."""

import logging
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from queue import Empty, Queue

from goodword.domain.clock import now_ms
from goodword.domain.errors import GoodwordError
from goodword.domain.posts import Outcome
from goodword.domain.sources import Cursor, SourceHealth
from goodword.sources.batch import MAX_POSTS_IN_A_BATCH, Batch, SourceBatch
from goodword.sources.files.reader import STANDARD_INPUT
from goodword.sources.health import HealthUpdates, NetworkHealth
from goodword.sources.watermarks import WatermarkTracker

log = logging.getLogger(__name__)

_WATERMARK_INTERVAL_S = 1.0
# A full queue stops the readers, which is backpressure on their sources.
_MAX_QUEUED_BATCHES = MAX_POSTS_IN_A_BATCH

# A source's name, with a batch, the error that ended it, or None for a clean end.
_Item = tuple[str, SourceBatch | Exception | None]


def _read_into(queue: Queue[_Item], name: str, batches: Iterable[SourceBatch]) -> None:
    try:
        for batch in batches:
            queue.put((name, batch))
    except Exception as error:  # for the consumer, once what came before it is handed on
        queue.put((name, error))
    else:
        queue.put((name, None))


class Multiplexer:
    """Yields a batch as soon as there are posts, or else a watermark each second, until all sources end.

    If `endless`, standard input that ends is down. `pushed` tracks the posts that come by the API.
    """

    def __init__(
        self,
        sources: Mapping[str, Iterable[SourceBatch]],
        lateness_ms: int,
        endless: bool,
        pushed: WatermarkTracker,
    ) -> None:
        self._sources, self._lateness_ms, self._endless, self._pushed = sources, lateness_ms, endless, pushed
        self._queue: Queue[_Item] = Queue(_MAX_QUEUED_BATCHES)
        self._stdin = WatermarkTracker(STANDARD_INPUT, lateness_ms)
        self._networks: dict[str, NetworkHealth] = {}
        self._running = set(sources)
        self._error: Exception | None = None

    def __iter__(self) -> Iterator[Batch]:
        for name, batches in self._sources.items():
            if name != STANDARD_INPUT:
                self._networks[name] = NetworkHealth(name, now_ms())
            threading.Thread(target=_read_into, args=(self._queue, name, batches), daemon=True).start()
        while self._running:
            yield self._merge(self._drain())
        if self._error:
            raise self._error
        failures = [f"{name}: {health.failure}" for name, health in self._networks.items() if health.failure]
        if failures and not self._endless:
            raise GoodwordError("; ".join(failures))

    def _drain(self) -> list[_Item]:
        items, rows = list[_Item](), 0
        with suppress(Empty):
            while rows < MAX_POSTS_IN_A_BATCH:
                items.append(item := self._queue.get(block=not items, timeout=_WATERMARK_INTERVAL_S))
                rows += max(len(item[1].posts), 1) if isinstance(item[1], SourceBatch) else 1
        return items

    def _merge(self, items: list[_Item]) -> Batch:
        now, cursors, updates = now_ms(), {}, HealthUpdates()
        batches = [(name, batch) for name, batch in items if isinstance(batch, SourceBatch)]
        for name, batch in batches:
            self._observe(name, batch, now)
            if batch.mark and batch.mark.cursor:
                cursors[name] = Cursor(key=name, time_ms=now, value=batch.mark.cursor)
        if STANDARD_INPUT in self._running:
            updates += self._stdin.updates(now)
        for name, end in items:
            if not isinstance(end, SourceBatch):
                updates += self._end(name, end, now)
        return Batch(
            [post for _, batch in batches for post in batch.posts],
            [letter for _, batch in batches for letter in batch.dead_letters],
            updates + [each for health in self._networks.values() for each in health.updates(now)],
            self._until_ms(now),
            sum((batch.skipped for _, batch in batches if batch.skipped), Counter[Outcome]()),
            list(cursors.values()),
        )

    def _observe(self, name: str, batch: SourceBatch, now: int) -> None:
        if name == STANDARD_INPUT:
            self._stdin.observe(batch.posts, now)
            return
        if batch.mark:
            self._networks[name].record_progress(batch.mark.until_ms)
        if batch.trouble:
            self._networks[name].record_failure(batch.trouble, now)

    def _end(self, name: str, error: Exception | None, now: int) -> HealthUpdates:
        self._running.remove(name)
        if error and self._running:
            log.warning("%s; the other sources go on", error)
        self._error = error or self._error
        if name != STANDARD_INPUT:
            self._networks[name].record_end()
            return []
        if self._endless:
            return self._stdin.updates(now, ended=True)
        return [SourceHealth(key=name, time_ms=now, state="ended", replay=self._stdin.is_replay)]

    def _until_ms(self, now: int) -> int:
        """Return the slowest network's watermark, so that one that lags is judged on whole minutes."""
        times = [until for health in self._networks.values() if (until := health.until_ms(now)) is not None]
        if times:
            return max(min(times) - self._lateness_ms, 0)
        stdin_ms = (
            self._stdin.until_ms(now) if STANDARD_INPUT in self._running else self._stdin.closing_ms(now)
        )
        return stdin_ms or self._pushed.until_ms(now)
