"""Watermarks on behalf of producers who send plain posts and no watermarks. Pure."""

from collections.abc import Iterable

from goodword.domain.posts import Post
from goodword.domain.sources import Watermark
from goodword.domain.times import SECOND_MS

_SOURCE = "other producers"
# A watermark says how far behind the clock the posts are, which seldom changes.
_DRIFT_MS = SECOND_MS
_HEARTBEAT_MS = 10 * SECOND_MS


class ExternalWatermarks:
    """As with standard input, event time runs on from the newest post at the pace of the clock."""

    def __init__(self, lateness_ms: int) -> None:
        self._lateness_ms = lateness_ms
        self.sent: Watermark | None = None

    def due(self, arrivals: Iterable[tuple[Post, int]]) -> Watermark | None:
        """A watermark for these posts, each with its time of arrival, unless `sent` says much the same."""
        newest = max(
            ((post.time_ms, arrival_ms) for post, arrival_ms in arrivals if post.dated), default=None
        )
        if newest is None:
            return None
        until_ms, at_ms = newest[0] - self._lateness_ms, newest[1]
        if sent := self.sent:
            passed_ms = at_ms - sent.at_ms
            in_step = abs(until_ms - sent.until_ms - passed_ms) < _DRIFT_MS and passed_ms < _HEARTBEAT_MS
            if in_step or until_ms < sent.until_ms:
                return None
        return Watermark(source=_SOURCE, until_ms=until_ms, at_ms=at_ms, busy_ms=at_ms, runs_on=True)
