"""A brand's image hour by hour, from the store. Only the days that have changed are read again."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from weakref import WeakKeyDictionary

from goodword.scores.image import History, Hour, Weighed, roll
from goodword.scores.weights import weigh_hours
from goodword.store.base import MentionQuery, Store
from goodword.times import DAY_MS, HOUR_MS

# It bounds the memory, and the work that a new post causes, however busy the brand.
MOST_WEIGHED_TOGETHER = 5000

# By brand and start. An entry is good for as long as the store gives the same hours.
_kept: WeakKeyDictionary[Store, dict[str, dict[int, list[Weighed]]]] = WeakKeyDictionary()


def _stretches(hours: list[Hour]) -> Iterator[list[Hour]]:
    """Whole days, but a busy one hour by hour."""
    for _, grouped in groupby(hours, lambda hour: hour.start_ms // DAY_MS):
        day = list(grouped)
        is_busy = sum(hour.mentions for hour in day) > MOST_WEIGHED_TOGETHER
        yield from ([hour] for hour in day) if is_busy else [day]


def _weighed(store: Store, brand: str, stretch: list[Hour]) -> list[Weighed]:
    query = MentionQuery(
        brand=brand,
        since_ms=stretch[0].start_ms,
        until_ms=stretch[-1].start_ms + HOUR_MS,
        order="newest",
        limit=MOST_WEIGHED_TOGETHER,
    )
    # A lone post weighs 1.
    return weigh_hours(stretch, store.mentions(query) if sum(hour.scored for hour in stretch) > 1 else ())


def weighed_hours(store: Store, brand: str, until_ms: int | None = None) -> list[Weighed]:
    """Those that start before `until_ms`, as they would be had no later hour come."""
    kept = _kept.setdefault(store, defaultdict(dict))[brand]
    weighed = []
    for stretch in _stretches([h for h in store.hours(brand) if until_ms is None or h.start_ms < until_ms]):
        known = kept.get(stretch[0].start_ms, [])
        if [each.hour for each in known] != stretch:
            known = kept[stretch[0].start_ms] = _weighed(store, brand, stretch)
        weighed += known
    return weighed


def image_history(store: Store, brand: str, until_ms: int | None = None) -> History:
    return list(roll(weighed_hours(store, brand, until_ms)))
