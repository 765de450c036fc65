"""Questions about brands and a period, answered from the roll-ups.

An answer is worked out from the period's sheets. Where they are many, and the period is one that the wall
offers, it is read from a summary that was worked out earlier.
"""

import weakref
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Generic, NamedTuple, TypeVar, get_args

import msgspec

from goodword.records import Derived, digest
from goodword.rollups.history import Excerpt, excerpts
from goodword.rollups.ledger import Ledger, read_ledgers
from goodword.rollups.pages import read_tables
from goodword.scores.advocates import Crowd, Standing
from goodword.scores.aspects import AspectScore, aspect_scores
from goodword.scores.clusters import CognitiveLabel
from goodword.scores.labels import top_labels
from goodword.scores.people import Author, stances, top_authors
from goodword.scores.sheets import SheetKind, TopicKind
from goodword.scores.subjects import Kind
from goodword.scores.table import Table
from goodword.scores.topics import Subject, top_subjects
from goodword.scores.weeks import Hours
from goodword.scores.weights import MOST_MOVING_MENTIONS, movers
from goodword.store.base import Store
from goodword.store.changes import LATEST_MS
from goodword.store.terms import sense_tag
from goodword.times import DAY_MS, HOUR_MS, floor_ms
from goodword.views import newest_ms

T = TypeVar("T")

# A store with more mentions than this has summaries, which give the answers that cover over half as many.
MOST_MENTIONS_WORKED = 20_000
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


@dataclass
class _Material:
    view: "View"
    brand: str
    period: Period
    table: Table

    @cached_property
    def crowd(self) -> Crowd:
        until_ms = self.period.until_ms
        return Crowd(self.table, self.view.newest_ms if until_ms is None else until_ms - 1)


@dataclass(frozen=True)
class Question(Generic[T]):
    name: str
    sheets: SheetKind
    # Of the answer.
    type: Any
    answer: Callable[[_Material, int], T]


def _labels(material: _Material, limit: int) -> list[tuple[CognitiveLabel, list[str]]]:
    return [
        (replace(label, senses=[]), [sense_tag(material.brand, sense) for sense in label.senses])
        for label in top_labels(material.table, limit)
    ]


def _movers(material: _Material, _: int) -> list[tuple[CognitiveLabel, float]]:
    hours = material.view.hours(material.period)
    net_before, change = hours.change(
        material.view.excerpts_for([material.brand], hours)[material.brand].moment
    )
    found = movers(material.table, net_before, change) if change else []
    return [(replace(label, senses=[], wordings=label.wordings[:1]), points) for label, points in found]


def _aspects(kind: Kind, material: _Material, limit: int) -> list[AspectScore]:
    return aspect_scores([material.table], [kind], limit)


def _subjects(kind: TopicKind, material: _Material, limit: int) -> list[Subject]:
    return top_subjects(material.table, kind, limit)


def _authors(standing: Standing | None, material: _Material, limit: int) -> list[Author]:
    return top_authors(material.crowd, standing, limit)


def _stances(material: _Material, _: int) -> tuple[Counter[str], Counter[str]]:
    return stances(material.crowd)


_SUBJECT_KINDS: tuple[TopicKind, ...] = ("emotion", "source", "entity")
# Each label comes with the terms that find its posts.
LABELS = Question("labels", "labels", list[tuple[CognitiveLabel, list[str]]], _labels)
MOVERS = Question("movers", "labels", list[tuple[CognitiveLabel, float]], _movers)
STANCES = Question("stances", "people", tuple[dict[str, int], dict[str, int]], _stances)
ASPECTS = {
    kind: Question(kind, "topics", list[AspectScore], partial(_aspects, kind)) for kind in get_args(Kind)
}
SUBJECTS = {
    kind: Question(kind, "topics", list[Subject], partial(_subjects, kind)) for kind in _SUBJECT_KINDS
}
AUTHORS = {
    standing: Question(f"authors {standing}", "people", list[Author], partial(_authors, standing))
    for standing in (None, *get_args(Standing))
}
_QUESTIONS: list[Question[Any]] = [
    LABELS,
    MOVERS,
    STANCES,
    *ASPECTS.values(),
    *SUBJECTS.values(),
    *AUTHORS.values(),
]


def _blank_summary(brand: str, days: int | None, question: Question[Any]) -> Summary:
    return Summary(key=digest(brand, days, question.name), group=brand)


def blank_summaries(brand: str) -> list[Summary]:
    return [_blank_summary(brand, days, question) for days in _SUMMARISED_DAYS for question in _QUESTIONS]


class View:
    """For one request, and one thread. It keeps what it has read."""

    def __init__(self, store: Store, read: Callable[[Store], dict[str, Ledger]] = read_ledgers) -> None:
        self.store = store
        self._read_ledgers = read
        self._materials: dict[tuple[str, SheetKind, Period, int | None], _Material] = {}

    @cached_property
    def ledgers(self) -> dict[str, Ledger]:
        return self._read_ledgers(self.store)

    @cached_property
    def newest_ms(self) -> int:
        return newest_ms(self.store)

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
            for question in _QUESTIONS:
                (material,) = self._read(question, [brand], period)
                answer = msgspec.Raw(msgspec.json.encode(question.answer(material, SUMMARISED_ROWS)))
                yield msgspec.structs.replace(_blank_summary(brand, days, question), answer=answer)
                # Questions on one kind of sheet are neighbours, so no other is needed again.
                self._materials = {key: each for key, each in self._materials.items() if each is material}

    def _summarised_periods(self) -> dict[int | None, Period]:
        return {days: Period(days and self.end_ms - days * DAY_MS) for days in _SUMMARISED_DAYS}

    def _summarised(self, question: Question[T], brands: Sequence[str], period: Period) -> dict[str, T]:
        if sum(self.ledger(brand).most_mentions(*period) for brand in brands) > MOST_MENTIONS_WORKED / 2:
            for days, summarised in self._summarised_periods().items():
                if period == summarised:
                    keys = [_blank_summary(brand, days, question).key for brand in brands]
                    found = self.store.get(Summary, keys).values()
                    return {
                        each.group: msgspec.json.decode(each.answer, type=question.type) for each in found
                    }
        return {}

    def _read(self, question: Question[Any], brands: Sequence[str], period: Period) -> list[_Material]:
        span, newest = period, None
        if question is MOVERS:
            hours = self.hours(period)
            span, newest = Period(hours.compared_ms, hours.until_ms), MOST_MOVING_MENTIONS
        keys = {brand: (brand, question.sheets, period, newest) for brand in brands}
        unread = [brand for brand, key in keys.items() if key not in self._materials]
        tables = read_tables(self.store, list(map(self.ledger, unread)), question.sheets, *span, newest)
        for brand, table in zip(unread, tables, strict=True):
            # A cycle would keep each request's sheets in memory until a collection, and those are rare.
            self._materials[keys[brand]] = _Material(weakref.proxy(self), brand, period, table)
        return [self._materials[key] for key in keys.values()]
