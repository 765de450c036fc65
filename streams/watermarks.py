"""The rules for when to send a watermark. They are pure: posts and the time of day go in."""

from collections.abc import Iterable

from goodword.domain.posts import Post
from goodword.domain.sources import Watermark
from goodword.domain.times import MINUTE_MS, SECOND_MS

_EXTERNAL = "other producers"
_HEARTBEAT_MS = 10 * SECOND_MS
# A replay passes thousands of minutes a second, and detection needs only the latest.
_MIN_GAP_MS = SECOND_MS
# An external watermark says how far behind the clock the posts are, which seldom changes.
_MAX_DRIFT_MS = SECOND_MS


class WatermarkEmitter:
    """Makes a feed's watermarks. Each method gives the one that is due, if any."""

    def __init__(self, source: str, networks: tuple[str, ...] = ()) -> None:
        self._source = source
        self._networks = networks
        self._until_ms = 0
        self._busy_ms = 0
        self._sent: Watermark | None = None

    def before_posts(self, now_ms: int) -> Watermark | None:
        # Detection must know that this feed is busy before it can see what the feed sends.
        self._busy_ms = now_ms
        stale = self._sent is None or now_ms - self._sent.busy_ms >= _HEARTBEAT_MS
        return self._watermark(now_ms) if stale else None

    def after_batch(self, until_ms: int, now_ms: int) -> Watermark | None:
        self._until_ms = max(self._until_ms, until_ms)
        if self._sent is None:
            return self._watermark(now_ms) if self._networks else None
        new_minute = self._until_ms // MINUTE_MS > self._sent.until_ms // MINUTE_MS
        gap_ms = _MIN_GAP_MS if new_minute else _HEARTBEAT_MS
        return self._watermark(now_ms) if now_ms - self._sent.at_ms >= gap_ms else None

    def at_end(self, now_ms: int) -> Watermark | None:
        return self._watermark(now_ms, ended=True) if self._sent else None

    def _watermark(self, now_ms: int, ended: bool = False) -> Watermark:
        self._sent = Watermark(
            source=self._source,
            until_ms=self._until_ms,
            at_ms=now_ms,
            busy_ms=self._busy_ms,
            ended=ended,
            networks=self._networks,
        )
        return self._sent


class ExternalWatermarks:
    """Makes watermarks for producers that send none. Their time runs on from the newest post."""

    def __init__(self, lateness_ms: int) -> None:
        self._lateness_ms = lateness_ms
        self.sent: Watermark | None = None

    def due(self, arrivals: Iterable[tuple[Post, int]]) -> Watermark | None:
        """Give a watermark for these posts, each with its arrival, unless `sent` says much the same."""
        if not (newest := max(((post.time_ms, ms) for post, ms in arrivals if post.dated), default=None)):
            return None
        until_ms, at_ms = newest[0] - self._lateness_ms, newest[1]
        if sent := self.sent:
            passed_ms = at_ms - sent.at_ms
            in_step = abs(until_ms - sent.until_ms - passed_ms) < _MAX_DRIFT_MS and passed_ms < _HEARTBEAT_MS
            if in_step or until_ms < sent.until_ms:
                return None
        return Watermark(source=_EXTERNAL, until_ms=until_ms, at_ms=at_ms, busy_ms=at_ms, runs_on=True)
