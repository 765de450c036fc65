"""Which brands, period and posts a question is about."""

import dataclasses
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any, TypeVar, cast

import msgspec

from goodword.analytics.view import Day, View
from goodword.domain.scores import Counts
from goodword.domain.times import DAY_MS, FIRST_MS
from goodword.store.base import Store
from goodword.store.filters import ALL_TIME, EVERYTHING, LATEST_MS, Filter, Is, Period

T = TypeVar("T")

MAX_DAYS = 100_000
_THREADS = min(os.cpu_count() or 1, 4)


def in_parallel(work: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
    """Map with threads, which overlap since the stores and numpy work without the GIL."""
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(_THREADS) as threads:
        return list(threads.map(work, items))


@dataclasses.dataclass(frozen=True)
class Selection:
    view: View
    # Ids. None is every brand.
    chosen: tuple[str, ...] | None = None
    period: Period = ALL_TIME
    conditions: Filter = EVERYTHING
    # Those of the selection that this is one brand of.
    siblings: tuple[str, ...] = ()
    # False where the conditions were worked out for these brands alone, and say nothing of the others.
    is_comparable: bool = True

    @property
    def store(self) -> Store:
        return self.view.store

    @property
    def brands(self) -> tuple[str, ...]:
        return tuple(self.view.brands.stored) if self.chosen is None else self.chosen

    @property
    def brand(self) -> str:
        """The id of its one brand."""
        (brand,) = self.brands
        return brand

    @property
    def name(self) -> str:
        return self.view.brands.name(self.brand)

    @property
    def filter(self) -> Filter:
        return (
            self.period & self.conditions & (EVERYTHING if self.chosen is None else Is("brand", *self.chosen))
        )

    @property
    def is_filtered(self) -> bool:
        return self.conditions != EVERYTHING

    @property
    def end_ms(self) -> int:
        return self.view.end_ms if self.period.until_ms == LATEST_MS else self.period.until_ms

    def each_brand(self) -> list["Selection"]:
        return [dataclasses.replace(self, chosen=(brand,), siblings=self.brands) for brand in self.brands]

    def during(self, period: Period) -> "Selection":
        return dataclasses.replace(self, period=period)

    def last_days(self, days: float) -> "Selection":
        return self.during(
            Period(max(self.end_ms - round(min(days, MAX_DAYS) * DAY_MS), FIRST_MS), self.end_ms)
        )

    def where(self, condition: Filter) -> "Selection":
        return dataclasses.replace(self, conditions=self.conditions & condition)

    def unfiltered(self) -> "Selection":
        return dataclasses.replace(self, conditions=EVERYTHING)

    def days(self) -> list[Day]:
        """The days of its one brand that its period touches."""
        since_ms, until_ms = self.period.since_ms - DAY_MS, self.period.until_ms
        return [
            day for day in self.view.days(self.brand, self.siblings) if since_ms < day.start_ms < until_ms
        ]

    def counts(self) -> dict[str, Counts]:
        """Count each brand's posts by sentiment."""
        labels: dict[str, dict[str, int]] = defaultdict(dict)
        for brand, label, posts in self.store.aggregate(self.filter, ["brand", "label"]):
            labels[brand][label] = posts
        return defaultdict(Counts, {brand: Counts(**own) for brand, own in labels.items()})

    def cached(self, question: Callable[..., T], *arguments: Hashable) -> T:
        """Ask a question of its one brand, unless the cache has the result for these very mentions."""
        if not (cache := self.view.cache):
            return question(self, *arguments)
        key = question, self.brand, self.name, self.period, self.conditions, tuple(self.days()), arguments
        if (result := cache.get(key)) is None:
            result = question(self, *arguments)
            if self.is_unchanged():
                # Objects take several times the room of their JSON.
                cache.put(key, result, 6 * len(msgspec.json.encode((result, self.days()))))
        return cast(T, result)

    def of_each_brand(self, question: Callable[..., list[T]], *arguments: Hashable) -> list[T]:
        """Join each brand's rows, from the cache where it has them."""
        rows = in_parallel(lambda each: each.cached(question, *arguments), self.each_brand())
        return list(chain.from_iterable(rows))

    def is_unchanged(self) -> bool:
        """Whether the store still has the days that the view read, so that their checksums name a result."""
        days = self.days()
        period = Period(days[0].start_ms, days[-1].start_ms + DAY_MS) if days else self.period
        return self.view.read_days([self.brand], period)[self.brand] == days
