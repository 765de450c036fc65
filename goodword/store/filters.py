"""Filters: trees of conditions on mentions, which both stores can run."""

from dataclasses import dataclass
from typing import NamedTuple

Value = str | int
# The bounds of a period that has none.
EARLIEST_MS, LATEST_MS = -(2**53), 2**53


class Filter:
    """A condition on mentions. Filters are joined by `&`, `|` and `~`."""

    def __and__(self, other: "Filter") -> "Filter":
        return And((self, other))

    def __or__(self, other: "Filter") -> "Filter":
        return Or((self, other))

    def __invert__(self) -> "Filter":
        return Not(self)


@dataclass(unsafe_hash=True)
class Is(Filter):
    """A field of `store.fields` has any of these values."""

    field: str
    values: tuple[Value, ...]

    def __init__(self, field: str, *values: Value) -> None:
        self.field, self.values = field, values


@dataclass(frozen=True)
class Period(Filter):
    """The post's time is from `since_ms`, and before `until_ms`."""

    since_ms: int = EARLIEST_MS
    until_ms: int = LATEST_MS

    def within(self, other: "Period") -> "Period":
        return Period(max(self.since_ms, other.since_ms), min(self.until_ms, other.until_ms))


@dataclass(frozen=True)
class And(Filter):
    parts: tuple[Filter, ...] = ()


@dataclass(frozen=True)
class Or(Filter):
    parts: tuple[Filter, ...] = ()


@dataclass(frozen=True)
class Not(Filter):
    part: Filter


EVERYTHING, ALL_TIME = And(), Period()


class Conjunction(NamedTuple):
    """What a filter asks of every mention: the brands and the period, which stores index, and the rest."""

    brands: Is | None
    period: Period
    others: list[Filter]


def conjunction(filter_: Filter) -> Conjunction:
    brands, period, others, pending = None, ALL_TIME, [], [filter_]
    while pending:
        match part := pending.pop():
            case And():
                pending += part.parts
            case Period():
                period = period.within(part)
            case Is(field="brand") if brands is None:
                brands = part
            case _:
                others.append(part)
    return Conjunction(brands, period, others)
