"""What the questions of one request share: the store, its brands, and where time ends."""

import threading
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from goodword.analytics.cache import Cache
from goodword.domain.clock import now_ms
from goodword.domain.sources import SourceHealth
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, floor_ms
from goodword.store.base import Store
from goodword.store.brands import BrandDirectory
from goodword.store.filters import ALL_TIME, Is, Period

_MAX_STRAY_POSTS = 100


class Day(NamedTuple):
    """A day in which a brand has mentions. Its checksum changes whenever they do."""

    start_ms: int
    mentions: int
    checksum: int


class View:
    """For one request. It keeps what it has read. A wall and the report have a `cache`."""

    def __init__(self, store: Store, cache: Cache | None = None) -> None:
        self.store, self.cache = store, cache
        self._days: dict[str, list[Day]] = {}
        self._reading = threading.Lock()

    @cached_property
    def brands(self) -> BrandDirectory:
        return BrandDirectory(self.store)

    @cached_property
    def sources(self) -> list[SourceHealth]:
        return list(self.store.source_health.all())

    @property
    def is_replay(self) -> bool:
        # Files that ended long ago don't make a replay of a run that is live now.
        current = [source for source in self.sources if source.state != "ended"] or self.sources[-1:]
        return any(source.replay for source in current)

    @cached_property
    def newest_ms(self) -> int:
        """The time of the newest post. A stray one that is stamped in the future must not age the others."""
        for limit in (1, _MAX_STRAY_POSTS):
            newest = self.store.mentions(order="newest", limit=limit)
            dated, time_ms = max(((each.post.dated, each.time_ms) for each in newest), default=(True, 0))
            if dated:
                break
        return time_ms

    @cached_property
    def end_ms(self) -> int:
        """Where a period with no end of its own ends: with this minute if live, or the newest post's hour."""
        if self.sources and not self.is_replay:
            return floor_ms(now_ms(), MINUTE_MS) + MINUTE_MS
        return floor_ms(self.newest_ms, HOUR_MS) + HOUR_MS

    def read_days(self, brands: Collection[str], period: Period = ALL_TIME) -> dict[str, list[Day]]:
        """Read each brand's days afresh, oldest first."""
        days: dict[str, list[Day]] = {brand: [] for brand in brands}
        for brand, *day in sorted(
            self.store.aggregate(Is("brand", *brands) & period, ["brand"], ["checksum"], DAY_MS)
        ):
            days[brand].append(Day(*day))
        return days

    def days(self, brand: str, also: Iterable[str] = ()) -> list[Day]:
        """A brand's days, oldest first. Those of brands that will `also` be wanted are read with them."""
        with self._reading:
            if brand not in self._days:
                self._days |= self.read_days({brand, *also} - self._days.keys())
        return self._days[brand]
