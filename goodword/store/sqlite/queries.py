"""Filters, as SQL."""

from collections.abc import Iterable, Sequence

import msgspec

from goodword.domain.records import Json
from goodword.store.base import Order, Place
from goodword.store.fields import ANY_TERM, COLUMNS, FIELDS, storable, tag
from goodword.store.filters import ALL_TIME, And, Filter, Is, Not, Or, Period, conjunction

# A mention's id is its second, and then its place among those of that second. So the text index, which knows
# only ids, gives its matches in time order and can skip to a period.
IDS_A_SECOND = 2**25
_MAX_SECONDS = 2**38 - 2
_ORDERS = {
    "oldest": "time_ms, key",
    "newest": "time_ms DESC, key DESC",
    "reach": "reach DESC, time_ms DESC, key DESC",
}
_EXCLUDED = Is("excluded", True)


def in_list(parameter: str = "?") -> str:
    """The SQL that takes an `as_list`, and undoes its escapes."""
    unescaped = "replace(replace(value, char(1, 3), char(0)), char(1, 2), char(1))"
    return f"IN (SELECT {unescaped} FROM json_each({parameter}))"


def as_list(values: Iterable[str]) -> str:
    """Any number of values as one parameter. NUL is escaped, since `json_each` would end a value there."""
    escaped = [value.replace("\1", "\1\2").replace("\0", "\1\3") for value in values]
    return msgspec.json.encode(escaped).decode()


def first_id(time_ms: int) -> int:
    """The first id of the second that holds a moment."""
    return max(-_MAX_SECONDS, min(time_ms // 1000, _MAX_SECONDS)) * IDS_A_SECOND


def _is_searched(filter_: Filter) -> bool:
    """Whether the text index alone can answer a filter."""
    match filter_:
        case Is():
            return FIELDS[filter_.field].searched
        case And() | Or():
            return all(map(_is_searched, filter_.parts))
    return isinstance(filter_, Not) and _is_searched(filter_.part)


def _expression(filter_: Filter) -> str:
    """A filter in the text index's language. Terms hold no quotes, and no mention has the term "__"."""
    if isinstance(filter_, Not):
        return f'("{ANY_TERM}" NOT {_expression(filter_.part)})'
    if isinstance(filter_, Is):
        terms = [f'"{tag(filter_.field, storable(value))}"' for value in filter_.values]
        return f"({' OR '.join(terms) or '__'})"
    assert isinstance(filter_, And | Or)
    word, empty = (" AND ", ANY_TERM) if isinstance(filter_, And) else (" OR ", "__")
    return f"({word.join(map(_expression, filter_.parts)) or empty})"


class Query:
    """The pieces of SQL for one filter. They share `parameters`."""

    def __init__(self, filter_: Filter, with_excluded: bool = False) -> None:
        self.brands, self.period, self.others = conjunction(filter_)
        self.parameters: Json = {}
        self.searched = list(filter(_is_searched, self.others))
        self._with_excluded = with_excluded

    @property
    def is_one_brand(self) -> bool:
        return self.brands is not None and len(self.brands.values) == 1

    def _bind(self, value: object) -> str:
        self.parameters[name := f"p{len(self.parameters)}"] = value
        return f":{name}"

    def condition(self, filter_: Filter) -> str:
        """A filter as a condition on a row of mentions."""
        match filter_:
            case Period():
                return f"time_ms >= {filter_.since_ms:d} AND time_ms < {filter_.until_ms:d}"
            case Is(field, values) if FIELDS[field].column in ("integer", "text"):
                if len(values) == 1:
                    return f"{field} = {self._bind(storable(values[0]))}"
                listed = self._bind(msgspec.json.encode(storable(list(values))).decode())
                return f"{field} IN (SELECT value FROM json_each({listed}))"
            case Not():
                return f"({self.condition(filter_.part)}) IS NOT TRUE"
            case And():
                return f"({' AND '.join(map(self.condition, filter_.parts)) or 'TRUE'})"
            case Or():
                return f"({' OR '.join(map(self.condition, filter_.parts)) or 'FALSE'})"
        return f"+id IN (SELECT rowid FROM search WHERE {self._matching(filter_, self.period)})"

    def _matching(self, filter_: Filter, period: Period) -> str:
        expression = _expression(filter_ & self.brands if self.brands else filter_)
        expression += "" if self._with_excluded else f" NOT {_expression(_EXCLUDED)}"
        low, high = first_id(period.since_ms), first_id(period.until_ms - 1) + IDS_A_SECOND
        return f"search MATCH {self._bind(expression)} AND search.rowid >= {low} AND search.rowid < {high}"

    def matches(self, period: Period) -> str:
        """The FROM and WHERE of the text index's own matches, in the seconds that a period touches."""
        return f"search WHERE {self._matching(And(tuple(self.searched)), period)}"

    def by_search(self, period: Period = ALL_TIME) -> str:
        """The FROM and WHERE that start from the text index."""
        period = period.within(self.period)
        rest = And((period, *(each for each in self.others if not _is_searched(each))))
        joined = self.matches(period).replace("search", "search CROSS JOIN mentions ON id = search.rowid", 1)
        return f"{joined} AND {self.condition(rest)}"

    def by_index(self, index: str, period: Period = ALL_TIME) -> str:
        """The FROM and WHERE that walk an index of the mentions."""
        conditions = [self.condition(And((period.within(self.period), *self.others)))]
        conditions += [] if self._with_excluded else ["excluded = 0"]
        conditions += [self.condition(self.brands)] if self.brands else []
        return f"mentions INDEXED BY mentions_by_{index} WHERE {' AND '.join(conditions)}"

    def after(self, place: Place | None, order: Order) -> str:
        if place is None:
            return ""
        time_ms, key = place
        self.period = self.period.within(
            Period(since_ms=time_ms) if order == "oldest" else Period(until_ms=time_ms + 1)
        )
        return f"AND (time_ms, key) {'>' if order == 'oldest' else '<'} ({time_ms:d}, {self._bind(key)})"


def ordered(order: Order, limit: int | None, offset: int) -> str:
    return f"ORDER BY {_ORDERS[order]} LIMIT {-1 if limit is None else limit:d} OFFSET {offset:d}"


def step_of(column: str, width_ms: int) -> str:
    """The start of a time's step. A division would round a time before 1970 up."""
    return f"{column} - ({column} % {width_ms:d} + {width_ms:d}) % {width_ms:d}"


def grouped(source: str, by: Sequence[str], sums: Sequence[str], every_ms: int) -> str:
    """The SELECT of an aggregate, from a FROM and WHERE of mentions."""
    lists = [name for name in by if COLUMNS[name].column == "texts"]
    keys = [f"each_{name}.value" if name in lists else name for name in by]
    keys += [step_of("time_ms", every_ms)] if every_ms else []
    rows = f"(SELECT {', '.join({*by, *sums, 'time_ms'})} FROM {source})"
    rows += "".join(f", json_each({name}) AS each_{name}" for name in lists)
    totals = ["count(*)", *(f"coalesce(sum({name}), 0)" for name in sums)]
    # The plus keeps SQLite from taking this for a range of the index, in place of a far narrower one.
    present = " AND ".join(f"+{key} NOT NULL" for key in keys)
    return f"SELECT {', '.join(keys + totals)} FROM {rows} WHERE {present} GROUP BY {', '.join(keys)}"
