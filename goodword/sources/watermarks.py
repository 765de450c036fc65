"""The watermark and health of a source with no checkpoints, inferred from its posts. It reads no clock."""

from collections.abc import Iterable

from goodword.domain.posts import Post
from goodword.domain.sources import SourceHealth
from goodword.domain.times import HOUR_MS, MINUTE_MS
from goodword.sources.batch import end_of_last_minute
from goodword.sources.health import HealthReporter, HealthUpdates

_MIN_SILENCE_MS = 10 * MINUTE_MS
# Nights are quieter than the recent past suggests, so only a silence of many usual gaps is a fault.
_USUAL_GAPS_OF_SILENCE = 30
_MIN_GAPS_SEEN = 10
_GAPS_AVERAGED = 200
# A source whose posts are further behind than this is replaying an archive.
_MAX_LIVE_LAG_MS = HOUR_MS


class WatermarkTracker:
    def __init__(self, name: str, lateness_ms: int) -> None:
        self._name = name
        self._lateness_ms = lateness_ms
        self._newest_ms = 0
        self._lag_ms = 0
        self._last_arrival_ms = 0
        self._gaps_seen = 0
        self._usual_gap_ms = 0.0
        self._reporter = HealthReporter()

    @property
    def is_replay(self) -> bool:
        return self._lag_ms > _MAX_LIVE_LAG_MS

    def observe(self, posts: Iterable[Post], now_ms: int) -> None:
        for post in posts:
            if self._last_arrival_ms and not self._reporter.reported_down:
                self._gaps_seen = min(self._gaps_seen + 1, _GAPS_AVERAGED)
                self._usual_gap_ms += (now_ms - self._last_arrival_ms - self._usual_gap_ms) / self._gaps_seen
            self._last_arrival_ms = now_ms
            if post.dated and post.time_ms >= self._newest_ms:
                self._newest_ms, self._lag_ms = post.time_ms, now_ms - post.time_ms

    def until_ms(self, now_ms: int) -> int:
        """Return the watermark, which follows the clock from the newest post, so it advances in silence."""
        return now_ms - self._lag_ms - self._lateness_ms if self._newest_ms else 0

    def closing_ms(self, now_ms: int) -> int:
        return end_of_last_minute(self._newest_ms, now_ms)

    def updates(self, now_ms: int, ended: bool = False) -> HealthUpdates:
        """Return the changes in health since the last call."""
        timeout_ms = max(_MIN_SILENCE_MS, _USUAL_GAPS_OF_SILENCE * self._usual_gap_ms)
        silent = self._gaps_seen >= _MIN_GAPS_SEEN and now_ms - self._last_arrival_ms > timeout_ms
        live = bool(self._newest_ms) and not self.is_replay
        down = live and (silent or ended)
        health = SourceHealth(
            key=self._name,
            time_ms=now_ms,
            state="down" if down else "ended" if ended else "reading",
            replay=self.is_replay,
        )
        return self._reporter.updates(health, down if live else None, now_ms)
