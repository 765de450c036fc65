"""Which brands, period and posts an answer is about."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from goodword.records import Label, Mention, Stance, account
from goodword.scores.advocates import Standing
from goodword.store.base import MentionQuery, Store
from goodword.times import DAY_MS, HOUR_MS, floor_ms
from goodword.views import newest_ms

MOST_DAYS = 100_000


class Selection(Struct, frozen=True, kw_only=True):
    # Spelt as in the store. None is every brand.
    brands: tuple[str, ...] | None = None
    since_ms: int | None = None
    until_ms: int | None = None
    author: str | None = None
    label: Label | None = None
    stance: Stance | None = None
    standing: Standing | None = None
    # A cognitive label, and an aspect or a category.
    says: str | None = None
    aspect: str | None = None

    def brands_in(self, store: Store) -> list[str]:
        return store.brands() if self.brands is None else list(self.brands)

    def only(self, brand: str) -> "Selection":
        return replace(self, brands=(brand,))

    def period(self) -> "Selection":
        """The same brands and times, with no other condition."""
        return Selection(brands=self.brands, since_ms=self.since_ms, until_ms=self.until_ms)

    def end_ms(self, store: Store) -> int:
        """`until_ms`, or else the end of the newest post's hour."""
        return floor_ms(newest_ms(store), HOUR_MS) + HOUR_MS if self.until_ms is None else self.until_ms

    def last_days(self, store: Store, days: float | None) -> "Selection":
        return (
            replace(self, since_ms=self.end_ms(store) - round(min(days, MOST_DAYS) * DAY_MS))
            if days
            else self
        )

    def read(
        self, store: Store, order: Literal["oldest", "newest", "person"], limit: int | None = None
    ) -> Iterator[Mention]:
        """By the conditions that a store knows: brands, times, author and label."""
        one_brand = self.brands[0] if self.brands and len(self.brands) == 1 else None
        query = MentionQuery(
            brand=one_brand,
            person=account(self.author) if self.author else None,
            label=self.label,
            since_ms=self.since_ms,
            until_ms=self.until_ms,
            order=order,
            limit=limit,
        )
        return (found for found in store.mentions(query) if self.brands is None or found.brand in self.brands)
