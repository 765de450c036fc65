"""A network source's event time and health. Pure: what it reports and the time of day go in."""

from goodword.domain.sources import SourceHealth
from goodword.domain.times import MINUTE_MS
from goodword.sources.reporter import HealthUpdates, Reporter

# For this long, a lost connection holds time back, since it may yet bring what it missed, and pages nobody.
_GRACE_MS = 2 * MINUTE_MS


class Health:
    def __init__(self, name: str, now_ms: int) -> None:
        self._name = name
        self._until_ms: int | None = 0
        self.trouble: str | None = None
        self._troubled_ms: int | None = now_ms
        self._ended = False
        self._reporter = Reporter()

    def note_progress(self, until_ms: int | None) -> None:
        self._until_ms, self.trouble, self._troubled_ms = until_ms, None, None

    def note_trouble(self, reason: str, now_ms: int) -> None:
        self.trouble = reason
        self._troubled_ms = now_ms if self._troubled_ms is None else self._troubled_ms

    def note_end(self) -> None:
        self._ended = True

    def _is_lost(self, now_ms: int) -> bool:
        if self._troubled_ms is None:
            return False
        return self._ended or now_ms - self._troubled_ms >= _GRACE_MS

    def until_ms(self, now_ms: int) -> int | None:
        """None once it has no say."""
        if self._is_lost(now_ms):
            return None
        return now_ms if self._until_ms is None else self._until_ms

    def news(self, now_ms: int) -> HealthUpdates:
        """What has changed since the last call."""
        health = SourceHealth(
            key=self._name,
            time_ms=self._troubled_ms if self.trouble and self._troubled_ms else now_ms,
            state="down" if self.trouble else "ended" if self._ended else "reading",
            replay=False,
            reason=self.trouble,
        )
        lost = self._is_lost(now_ms)
        return self._reporter.news(health, lost if lost or self._troubled_ms is None else None, now_ms)
