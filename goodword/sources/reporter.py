"""What to tell the wall and the outbox of a source: only what has changed. Pure."""

from goodword.domain.alerts import Notice
from goodword.domain.identities import digest
from goodword.domain.sources import SourceHealth

HealthUpdates = list[SourceHealth | Notice]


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
