"""Times are whole milliseconds since 1970 inside, and ISO 8601 in UTC outside."""

from datetime import UTC, datetime, timedelta

SECOND_MS = 1000
MINUTE_MS = 60 * SECOND_MS
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS
WEEK_MS = 7 * DAY_MS
# The start of the year 1, before which no time can be written.
FIRST_MS = -62_135_596_800_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NAIVE_EPOCH = _EPOCH.replace(tzinfo=None)
_MILLISECOND = timedelta(milliseconds=1)


def to_ms(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND


def iso(time_ms: int) -> str:
    precision = "milliseconds" if time_ms % SECOND_MS else "seconds"
    # With no zone, it is written twice as fast.
    return (_NAIVE_EPOCH + time_ms * _MILLISECOND).isoformat("T", precision) + "Z"


def floor_ms(time_ms: int, width_ms: int) -> int:
    return time_ms - time_ms % width_ms
