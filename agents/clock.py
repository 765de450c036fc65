"""Derives event time from several sources' watermarks. It is pure: watermarks and the time of day go in."""

from collections.abc import Iterable
from typing import NamedTuple

from goodword.domain.sources import Watermark
from goodword.domain.times import HOUR_MS, MINUTE_MS, floor_ms

# A source or a brand whose posts are older than this is not live.
LIVE_MS = HOUR_MS
# A feed sends several watermarks within this, so one that has not is gone.
_QUIET_MS = MINUTE_MS


class Position(NamedTuple):
    # A whole minute.
    until_ms: int
    # Old posts are still coming from the source.
    replaying: bool
    gone: bool


Positions = dict[str, Position]


class Limits(NamedTuple):
    """The times up to which to close a brand that has live posts, and one that has only old ones."""

    live_ms: int
    old_ms: int


class WatermarkTracker:
    """Each source's latest watermark. None holds live brands back, or takes old brands past an archive."""

    def __init__(self, watermarks: Iterable[Watermark] = ()) -> None:
        self.watermarks = {watermark.source: watermark for watermark in watermarks}

    def update(self, watermark: Watermark) -> None:
        known = self.watermarks.get(watermark.source)
        if known is None or (watermark.until_ms, watermark.at_ms) >= (known.until_ms, known.at_ms):
            self.watermarks[watermark.source] = watermark

    def read(self, now_ms: int) -> Positions:
        return {source: _position(watermark, now_ms) for source, watermark in self.watermarks.items()}

    def limits(self, reached: Positions, now_ms: int) -> Limits:
        """Give the limits for positions that were read earlier, whose posts have all been indexed since."""
        current = self.read(now_ms)
        furthest_ms = max((each.until_ms for each in reached.values()), default=0)
        if current.keys() - reached.keys():
            # A source has begun meanwhile, and any part of its posts may be stored.
            return Limits(furthest_ms, 0)
        replays = (each for source, each in reached.items() if each.replaying or current[source].replaying)
        return Limits(furthest_ms, min((each.until_ms for each in replays), default=furthest_ms))

    def retire(self, reached: Positions, closed_ms: int, now_ms: int) -> None:
        """Drop the sources that are over, now that every brand is closed up to `closed_ms`.

        Otherwise the end of one archive would close the minutes of an older one that is fed later.
        """
        current = self.read(now_ms)
        for source, reading in reached.items():
            if reading.gone and reading == current[source] and reading.until_ms <= closed_ms:
                del self.watermarks[source]


def _position(watermark: Watermark, now_ms: int) -> Position:
    until_ms = watermark.until_ms + (max(0, now_ms - watermark.at_ms) if watermark.runs_on else 0)
    busy = not watermark.ended and now_ms - watermark.busy_ms < _QUIET_MS
    return Position(
        # A feed whose own clock is fast must not close minutes that are still to come.
        until_ms=floor_ms(max(0, min(until_ms, now_ms)), MINUTE_MS),
        replaying=busy and until_ms < now_ms - LIVE_MS,
        gone=watermark.ended or (not watermark.runs_on and now_ms - watermark.at_ms >= _QUIET_MS),
    )
