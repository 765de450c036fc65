"""A brand's image hour by hour, from the store. Only the days that have changed are read again."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from weakref import WeakKeyDictionary

from goodword.analytics.formulas.image import History, Hour, Weighed, roll
from goodword.analytics.formulas.table import table_of_newest
from goodword.analytics.formulas.weeks import Week
from goodword.analytics.formulas.weights import weigh_hours
from goodword.domain.times import DAY_MS, HOUR_MS, floor_ms
from goodword.store.base import MentionQuery, Store

# It bounds the memory, and the work that a new post causes, however busy the brand.
MAX_WEIGHED_TOGETHER = 5000

# By brand: the last that were weighed.
_kept: WeakKeyDictionary[Store, dict[str, list[Weighed]]] = WeakKeyDictionary()


def _stretches(hours: list[Hour]) -> Iterator[list[Hour]]:
    """Whole days, but a busy one hour by hour."""
    for _, grouped in groupby(hours, lambda hour: hour.start_ms // DAY_MS):
        day = list(grouped)
        is_busy = sum(hour.mentions for hour in day) > MAX_WEIGHED_TOGETHER
        yield from ([hour] for hour in day) if is_busy else [day]


def _weighed(store: Store, brand: str, stretch: list[Hour]) -> list[Weighed]:
    query = MentionQuery(
        brand=brand,
        since_ms=stretch[0].start_ms,
        until_ms=stretch[-1].start_ms + HOUR_MS,
        order="newest",
        limit=MAX_WEIGHED_TOGETHER,
    )
    # A lone post weighs 1.
    if sum(hour.scored for hour in stretch) <= 1:
        return [Weighed(hour, hour.negative, hour.neutral, hour.positive) for hour in stretch]
    return weigh_hours(stretch, table_of_newest(store.mentions(query), "labels"))


def reweighed(store: Store, brand: str, hours: list[Hour], known: Sequence[Weighed]) -> list[Weighed]:
    """What is `known` of a stretch is good for as long as the store gives the same hours."""
    by_start = {each.hour.start_ms: each for each in known}
    stretches = {stretch[0].start_ms: stretch for stretch in _stretches([each.hour for each in known])}
    weighed: list[Weighed] = []
    for stretch in _stretches(hours):
        is_known = stretches.get(stretch[0].start_ms) == stretch
        weighed += (
            [by_start[hour.start_ms] for hour in stretch] if is_known else _weighed(store, brand, stretch)
        )
    return weighed


def weighed_hours(store: Store, brand: str, until_ms: int | None = None) -> list[Weighed]:
    """Those that start before `until_ms`, as they would be had no later hour come."""
    kept = _kept.setdefault(store, {})
    known = kept.get(brand) or [hour for week in store.scan(Week, [brand]) for hour in week.hours]
    hours = [hour for hour in store.hours(brand) if until_ms is None or hour.start_ms < until_ms]
    weighed = reweighed(store, brand, hours, known)
    # A day that `until_ms` cuts was weighed apart from the rest of it, and so is not joined to that.
    later = [
        each for each in known if until_ms is not None and floor_ms(each.hour.start_ms, DAY_MS) >= until_ms
    ]
    kept[brand] = weighed + later
    return weighed


def image_history(store: Store, brand: str, until_ms: int | None = None) -> History:
    return list(roll(weighed_hours(store, brand, until_ms)))
