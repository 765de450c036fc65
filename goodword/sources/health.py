"""The health of sources, and the reporting of its changes. It reads no clock."""

from goodword.domain.alerts import Notice
from goodword.domain.identities import digest
from goodword.domain.sources import SourceHealth
from goodword.domain.times import MINUTE_MS

HealthUpdates = list[SourceHealth | Notice]

# For this long, a lost connection pages nobody and holds the watermark, since it may yet catch up.
_GRACE_MS = 2 * MINUTE_MS


class HealthReporter:
    def __init__(self) -> None:
        self._reported: tuple[str, bool, str | None] | None = None
        # An earlier run may have reported the source down, so the first healthy state says that it is back.
        # That notice goes only to the destinations that were notified of the outage.
        self.reported_down: bool | None = None

    def updates(self, health: SourceHealth, down: bool | None, now_ms: int) -> HealthUpdates:
        """Return a health record and a notice, each if it changed. `down` is None while it is undecided."""
        updates: HealthUpdates = []
        if (state := (health.state, health.replay, health.reason)) != self._reported:
            self._reported = state
            updates.append(health)
        if down is not None and down != self.reported_down:
            self.reported_down = down
            key = digest(health.key, now_ms)
            updates.append(
                Notice(key=key, time_ms=now_ms, change="opened" if down else "resolved", source=health.key)
            )
        return updates


class NetworkHealth:
    def __init__(self, name: str, now_ms: int) -> None:
        self._name = name
        self._until_ms: int | None = 0
        self.failure: str | None = None
        self._failing_since_ms: int | None = now_ms
        self._ended = False
        self._reporter = HealthReporter()

    def record_progress(self, until_ms: int | None) -> None:
        self._until_ms, self.failure, self._failing_since_ms = until_ms, None, None

    def record_failure(self, reason: str, now_ms: int) -> None:
        self.failure = reason
        self._failing_since_ms = now_ms if self._failing_since_ms is None else self._failing_since_ms

    def record_end(self) -> None:
        self._ended = True

    def _is_down(self, now_ms: int) -> bool:
        if self._failing_since_ms is None:
            return False
        return self._ended or now_ms - self._failing_since_ms >= _GRACE_MS

    def until_ms(self, now_ms: int) -> int | None:
        """Return the source's watermark, or None once it is down and must not hold the others back."""
        if self._is_down(now_ms):
            return None
        return now_ms if self._until_ms is None else self._until_ms

    def updates(self, now_ms: int) -> HealthUpdates:
        """Return the changes in health since the last call."""
        health = SourceHealth(
            key=self._name,
            time_ms=self._failing_since_ms if self.failure and self._failing_since_ms else now_ms,
            state="down" if self.failure else "ended" if self._ended else "reading",
            replay=False,
            reason=self.failure,
        )
        down = self._is_down(now_ms)
        in_grace = self._failing_since_ms is not None and not down
        return self._reporter.updates(health, None if in_grace else down, now_ms)
