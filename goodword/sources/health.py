"""A network source's event time and health. Pure: what it reports and the time of day go in."""

from goodword.domain.alerts import Notice
from goodword.domain.identities import digest
from goodword.domain.sources import SourceHealth
from goodword.domain.times import MINUTE_MS

HealthUpdates = list[SourceHealth | Notice]

# For this long, a lost connection holds time back, since it may yet bring what it missed, and pages nobody.
_GRACE_MS = 2 * MINUTE_MS


class Reporter:
    def __init__(self) -> None:
        self._told: tuple[str, bool, str | None] | None = None
        # An earlier run may have reported the source down, so the first good news says that it is back.
        # Only those who heard that it was down are told.
        self.told_down: bool | None = None

    def news(self, health: SourceHealth, down: bool | None, now_ms: int) -> HealthUpdates:
        """`down` is whether people should think of it as down, or None while it is too soon to say."""
        news: HealthUpdates = []
        if (state := (health.state, health.replay, health.reason)) != self._told:
            self._told = state
            news.append(health)
        if down is not None and down != self.told_down:
            self.told_down = down
            key = digest(health.key, now_ms)
            news.append(
                Notice(key=key, time_ms=now_ms, change="opened" if down else "resolved", source=health.key)
            )
        return news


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
