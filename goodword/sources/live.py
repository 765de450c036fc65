"""Sources that deliver posts as they come, each in a thread of its own, as one stream of batches."""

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
from goodword.sources.health import Health, HealthUpdates
from goodword.sources.watermarks import WatermarkTracker

log = logging.getLogger(__name__)

_TICK_S = 1.0
# A full queue stops the readers, which pushes back on whatever feeds them.
_QUEUED_HAULS = MAX_POSTS_IN_A_BATCH

# A source's name, with a haul, or else with its end: by an error, or by None.
_Item = tuple[str, SourceBatch | Exception | None]


def _read_into(queue: Queue[_Item], name: str, hauls: Iterable[SourceBatch]) -> None:
    try:
        for haul in hauls:
            queue.put((name, haul))
    except Exception as error:  # for the consumer, once what came before it is handed on
        queue.put((name, error))
    else:
        queue.put((name, None))


class Live:
    """A batch as soon as there are posts, or else a tick a second. It ends when all of its sources have.

    If `endless`, standard input that ends is down. `pushed` is told of the posts that come by the API.
    """

    def __init__(
        self,
        sources: Mapping[str, Iterable[SourceBatch]],
        lateness_ms: int,
        endless: bool,
        pushed: WatermarkTracker,
    ) -> None:
        self._sources, self._lateness_ms, self._endless, self._pushed = sources, lateness_ms, endless, pushed
        self._queue: Queue[_Item] = Queue(_QUEUED_HAULS)
        self._piped = WatermarkTracker(STANDARD_INPUT, lateness_ms)
        self._networks: dict[str, Health] = {}
        self._running = set(sources)
        self._error: Exception | None = None

    def __iter__(self) -> Iterator[Batch]:
        for name, hauls in self._sources.items():
            if name != STANDARD_INPUT:
                self._networks[name] = Health(name, now_ms())
            threading.Thread(target=_read_into, args=(self._queue, name, hauls), daemon=True).start()
        while self._running:
            yield self._batch(self._waiting())
        if self._error:
            raise self._error
        failures = [f"{name}: {health.trouble}" for name, health in self._networks.items() if health.trouble]
        if failures and not self._endless:
            raise GoodwordError("; ".join(failures))

    def _waiting(self) -> list[_Item]:
        items, rows = list[_Item](), 0
        with suppress(Empty):
            while rows < MAX_POSTS_IN_A_BATCH:
                items.append(item := self._queue.get(block=not items, timeout=_TICK_S))
                rows += max(len(item[1].posts), 1) if isinstance(item[1], SourceBatch) else 1
        return items

    def _batch(self, items: list[_Item]) -> Batch:
        now, cursors, news = now_ms(), {}, HealthUpdates()
        hauls = [(name, haul) for name, haul in items if isinstance(haul, SourceBatch)]
        for name, haul in hauls:
            self._hear(name, haul, now)
            if haul.mark and haul.mark.cursor:
                cursors[name] = Cursor(key=name, time_ms=now, value=haul.mark.cursor)
        if STANDARD_INPUT in self._running:
            news += self._piped.news(now)
        for name, end in items:
            if not isinstance(end, SourceBatch):
                news += self._end(name, end, now)
        return Batch(
            [post for _, haul in hauls for post in haul.posts],
            [letter for _, haul in hauls for letter in haul.dead_letters],
            news + [each for health in self._networks.values() for each in health.news(now)],
            self._until_ms(now),
            sum((haul.skipped for _, haul in hauls if haul.skipped), Counter[Outcome]()),
            list(cursors.values()),
        )

    def _hear(self, name: str, haul: SourceBatch, now: int) -> None:
        if name == STANDARD_INPUT:
            self._piped.hear(haul.posts, now)
            return
        if haul.mark:
            self._networks[name].note_progress(haul.mark.until_ms)
        if haul.trouble:
            self._networks[name].note_trouble(haul.trouble, now)

    def _end(self, name: str, error: Exception | None, now: int) -> HealthUpdates:
        self._running.remove(name)
        if error and self._running:
            log.warning("%s; the other sources go on", error)
        self._error = error or self._error
        if name != STANDARD_INPUT:
            self._networks[name].note_end()
            return []
        if self._endless:
            return self._piped.news(now, ended=True)
        return [SourceHealth(key=name, time_ms=now, state="ended", replay=False)]

    def _until_ms(self, now: int) -> int:
        """The slowest network sets the pace, so that one that is catching up is judged on whole minutes."""
        times = [until for health in self._networks.values() if (until := health.until_ms(now)) is not None]
        if times:
            return max(min(times) - self._lateness_ms, 0)
        piped_ms = (
            self._piped.until_ms(now) if STANDARD_INPUT in self._running else self._piped.closing_ms(now)
        )
        return piped_ms or self._pushed.until_ms(now)
