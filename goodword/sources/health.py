"""A network source's event time and health. Pure: what it reports and the time of day go in."""

from goodword.alerts.records import Notice
from goodword.records import SourceHealth, digest
from goodword.times import MINUTE_MS

# For this long, a lost connection holds time back, since it may yet bring what it missed, and pages nobody.
_GRACE_MS = 2 * MINUTE_MS


class Health:
    def __init__(self, name: str, now_ms: int) -> None:
        self._name = name
        self._until_ms: int | None = 0
        self._trouble: str | None = None
        self._troubled_ms: int | None = now_ms
        self._ended = False
        self._told: tuple[str, str | None] | None = None
        # An earlier run may have reported it down. Only those who heard that are told that it is back.
        self._told_down: bool | None = None

    def note_progress(self, until_ms: int | None) -> None:
        self._until_ms, self._trouble, self._troubled_ms = until_ms, None, None

    def note_trouble(self, reason: str, now_ms: int) -> None:
        self._trouble = reason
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

    def news(self, now_ms: int) -> list[SourceHealth | Notice]:
        """What has changed since the last call."""
        news: list[SourceHealth | Notice] = []
        health = SourceHealth(
            key=self._name,
            time_ms=self._troubled_ms if self._trouble and self._troubled_ms else now_ms,
            state="down" if self._trouble else "ended" if self._ended else "reading",
            replay=False,
            reason=self._trouble,
        )
        if (health.state, health.reason) != self._told:
            self._told = health.state, health.reason
            news.append(health)
        down = self._is_lost(now_ms)
        if (down or self._troubled_ms is None) and down != self._told_down:
            self._told_down = down
            key = digest(self._name, now_ms)
            news.append(
                Notice(key=key, time_ms=now_ms, change="opened" if down else "resolved", source=self._name)
            )
        return news
