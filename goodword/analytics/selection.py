"""Which brands, period and posts an answer is about."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from goodword.analytics.formulas.advocates import Standing
from goodword.analytics.results import newest_ms
from goodword.analytics.rollups.view import Period, View
from goodword.domain.identities import account
from goodword.domain.mentions import Label, Mention, Stance
from goodword.domain.times import DAY_MS, HOUR_MS, floor_ms
from goodword.nlp.subjects import aligned, term_of
from goodword.store.base import MentionQuery, Order, Store
from goodword.store.terms import Facet, tag, word_terms

MAX_DAYS = 100_000


class Selection(Struct, frozen=True, kw_only=True):
    # Spelt as in the store. None is every brand.
    brands: tuple[str, ...] | None = None
    since_ms: int | None = None
    until_ms: int | None = None
    author: str | None = None
    label: Label | Literal["unscored"] | None = None
    stance: Stance | None = None
    standing: Standing | None = None
    # A cognitive label, and an aspect or a category.
    says: str | None = None
    aspect: str | None = None
    # All must be in the text.
    words: str | None = None
    source: str | None = None
    emotion: str | None = None
    entity: str | None = None

    @property
    def times(self) -> Period:
        return Period(self.since_ms, self.until_ms)

    def brands_of(self, view: View) -> list[str]:
        return list(view.ledgers if self.brands is None else self.brands)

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

    def days_before(self, end_ms: int, days: float) -> "Selection":
        return replace(self, since_ms=end_ms - round(min(days, MAX_DAYS) * DAY_MS))

    def last_days(self, store: Store, days: float | None) -> "Selection":
        return self.days_before(self.end_ms(store), days) if days else self

    def _terms(self) -> Iterator[tuple[str, ...]]:
        if self.words and self.words.strip():
            # Mere punctuation is in no mention.
            words = word_terms(self.words)
            yield from zip(words) if words else [()]
        if self.aspect:
            yield tag("category", self.aspect.strip().casefold()), tag("term", term_of(self.aspect))
        facets: dict[Facet, str | None] = {
            "label": self.label if self.label == "unscored" else None,
            "stance": self.stance,
            "source": self.source,
            "emotion": self.emotion,
            "entity": self.entity and aligned(self.entity),
        }
        yield from ((tag(facet, value),) for facet, value in facets.items() if value)

    def query(self, order: Order) -> MentionQuery:
        """By every condition but `says` and `standing`, which depend on other mentions."""
        one_brand = self.brands[0] if self.brands and len(self.brands) == 1 else None
        return MentionQuery(
            brand=one_brand,
            brands=self.brands if one_brand is None else None,
            person=account(self.author) if self.author else None,
            label=None if self.label == "unscored" else self.label,
            terms=tuple(self._terms()),
            since_ms=self.since_ms,
            until_ms=self.until_ms,
            order=order,
        )

    def read(self, store: Store, order: Order) -> Iterator[Mention]:
        return store.mentions(self.query(order))
