"""Questions about brands and a period, answered from the roll-ups.

An answer is worked out from the period's sheets. Where they are many, and the period is one that the wall
offers, it is read from a summary that was worked out earlier.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import msgspec

from goodword.analytics.formulas.sheets import SheetKind
from goodword.analytics.formulas.weeks import Hours
from goodword.analytics.formulas.weights import MAX_MOVING_MENTIONS
from goodword.analytics.results import newest_ms
from goodword.analytics.rollups.history import Excerpt, excerpts
from goodword.analytics.rollups.ledger import Ledger, read_ledgers
from goodword.analytics.rollups.pages import read_tables
from goodword.analytics.rollups.questions import MOVERS, QUESTIONS, Material, Question
from goodword.domain.identities import digest
from goodword.domain.records import Derived
from goodword.domain.times import DAY_MS, HOUR_MS, floor_ms
from goodword.store.base import Store
from goodword.store.changes import LATEST_MS

T = TypeVar("T")

# A store with more mentions than this has summaries, which give the answers that cover over half as many.
MAX_MENTIONS_WORKED = 20_000
SUMMARISED_ROWS = 100
# None is all time.
_SUMMARISED_DAYS = (1, 7, 30, None)


class Period(NamedTuple):
    since_ms: int | None = None
    until_ms: int | None = None


class Summary(Derived, frozen=True, kw_only=True):
    """One answer for the brand that is its group."""

    collection = "summaries"
    time_ms: int = 0
    answer: msgspec.Raw = msgspec.Raw(b"null")


def _blank_summary(brand: str, days: int | None, question: Question[Any]) -> Summary:
    return Summary(key=digest(brand, days, question.name), group=brand)


def blank_summaries(brand: str) -> list[Summary]:
    return [_blank_summary(brand, days, question) for days in _SUMMARISED_DAYS for question in QUESTIONS]


class View:
    """For one request, and one thread. It keeps what it has read."""

    def __init__(self, store: Store, read: Callable[[Store], dict[str, Ledger]] = read_ledgers) -> None:
        self.store = store
        self._read_ledgers = read
        self._materials: dict[tuple[str, SheetKind, Period, int | None], Material] = {}

    @cached_property
    def ledgers(self) -> dict[str, Ledger]:
        return self._read_ledgers(self.store)

    @cached_property
    def newest_ms(self) -> int:
        """No later than the roll-ups reach, or their lag would look like a silence."""
        rolled_up_ms = max((ledger.last_ms for ledger in self.ledgers.values()), default=LATEST_MS)
        return min(newest_ms(self.store), rolled_up_ms)

    @property
    def end_ms(self) -> int:
        return floor_ms(self.newest_ms, HOUR_MS) + HOUR_MS

    def hours(self, period: Period) -> Hours:
        return Hours.of(*period, self.end_ms)

    def ledger(self, brand: str) -> Ledger:
        return self.ledgers.get(brand) or Ledger(key=brand)

    def excerpts(
        self, brands: Collection[str], *periods: tuple[int | None, int | None]
    ) -> dict[str, Excerpt]:
        return excerpts(self.store, list(map(self.ledger, brands)), periods)

    def excerpts_for(self, brands: Collection[str], hours: Hours) -> dict[str, Excerpt]:
        moments = (hours.compared_ms, LATEST_MS if hours.until_ms is None else hours.until_ms)
        return self.excerpts(brands, *zip(moments, moments, strict=True))

    def ask(self, question: Question[T], brands: Sequence[str], period: Period, limit: int) -> dict[str, T]:
        """By brand. A list may be longer than `limit`."""
        answers = self._summarised(question, brands, period) if limit <= SUMMARISED_ROWS else {}
        missing = [brand for brand in brands if brand not in answers]
        answers |= {
            each.brand: question.answer(each, limit) for each in self._read(question, missing, period)
        }
        return {brand: answers[brand] for brand in brands}

    def summarise(self, brand: str) -> Iterator[Summary]:
        for days, period in self._summarised_periods().items():
            for question in QUESTIONS:
                (material,) = self._read(question, [brand], period)
                answer = msgspec.Raw(msgspec.json.encode(question.answer(material, SUMMARISED_ROWS)))
                yield msgspec.structs.replace(_blank_summary(brand, days, question), answer=answer)
                # Questions on one kind of sheet are neighbours, so no other is needed again.
                self._materials = {key: each for key, each in self._materials.items() if each is material}

    def _summarised_periods(self) -> dict[int | None, Period]:
        return {days: Period(days and self.end_ms - days * DAY_MS) for days in _SUMMARISED_DAYS}

    def _summarised(self, question: Question[T], brands: Sequence[str], period: Period) -> dict[str, T]:
        if sum(self.ledger(brand).most_mentions(*period) for brand in brands) > MAX_MENTIONS_WORKED / 2:
            for days, summarised in self._summarised_periods().items():
                if period == summarised:
                    keys = [_blank_summary(brand, days, question).key for brand in brands]
                    found = self.store.get(Summary, keys).values()
                    return {
                        each.group: msgspec.json.decode(each.answer, type=question.type) for each in found
                    }
        return {}

    def _read(self, question: Question[Any], brands: Sequence[str], period: Period) -> list[Material]:
        if not brands:
            return []
        span, newest = period, None
        if hours := self.hours(period) if question is MOVERS else None:
            span, newest = Period(hours.compared_ms, hours.until_ms), MAX_MOVING_MENTIONS
        keys = {brand: (brand, question.sheets, period, newest) for brand in brands}
        unread = [brand for brand, key in keys.items() if key not in self._materials]
        tables = read_tables(self.store, list(map(self.ledger, unread)), question.sheets, *span, newest)
        as_of_ms = self.newest_ms if period.until_ms is None else period.until_ms - 1
        for brand, table in zip(unread, tables, strict=True):
            self._materials[keys[brand]] = Material(brand, table, as_of_ms)
        if hours:
            for brand, history in self.excerpts_for(unread, hours).items():
                self._materials[keys[brand]].change = hours.change(history.moment)
        return [self._materials[key] for key in keys.values()]
