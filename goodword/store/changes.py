"""The log of which mentions have been written or removed, by which the roll-ups are kept up to date."""

from collections.abc import Iterable
from uuid import uuid4

from goodword.domain.records import Derived
from goodword.domain.times import HOUR_MS

# The first and the last moment, both included.
Span = tuple[int, int]
EARLIEST_MS, LATEST_MS = -(2**62), 2**62


class Change(Derived, frozen=True, kw_only=True):
    """Each has a key of its own, so that deleting one that was dealt with can't lose a later one."""

    collection = "changes"
    # By brand.
    spans: dict[str, list[Span]]
    mentions: int


def change_over(spans: dict[str, list[Span]], mentions: int) -> Change:
    return Change(key=uuid4().hex, time_ms=0, spans=spans, mentions=mentions)


def change_at(places: Iterable[tuple[str, int]]) -> Change:
    """From the brand and time of each mention."""
    hours: dict[tuple[str, int], Span] = {}
    count = 0
    for brand, time_ms in places:
        first_ms, last_ms = hours.get(hour := (brand, time_ms // HOUR_MS), (time_ms, time_ms))
        hours[hour], count = (min(first_ms, time_ms), max(last_ms, time_ms)), count + 1
    spans: dict[str, list[Span]] = {}
    for (brand, _), span in hours.items():
        spans.setdefault(brand, []).append(span)
    return change_over(spans, count)


def expiry(brands: Iterable[str], before_ms: int, mentions: int) -> Change:
    return change_over({brand: [(EARLIEST_MS, before_ms - 1)] for brand in brands}, mentions)
