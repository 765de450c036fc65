"""A `MentionQuery` in SQL."""

from collections.abc import Collection
from typing import NamedTuple

import msgspec

from goodword.domain.times import HOUR_MS, floor_ms
from goodword.store.base import MentionQuery
from goodword.store.changes import EARLIEST_MS, LATEST_MS, Span
from goodword.store.terms import Facet, tag

# A mention's id is its second, and then its place among those of that second. So the text index, which knows
# only ids, gives its matches in time order and can skip to a period.
IDS_A_SECOND = 2**25
_MAX_SECONDS = 2**38 - 2
# Takes an `as_list`, and undoes its escapes.
IN_LIST = "IN (SELECT replace(replace(value, char(1, 3), char(0)), char(1, 2), char(1)) FROM json_each(?))"
_ORDERS = {
    "oldest": "time_ms, key",
    "newest": "time_ms DESC, key DESC",
    "person": "brand, person, time_ms, key",
    "reach": "reach DESC, time_ms DESC, key DESC",
}
_MATCHES = "FROM search WHERE search MATCH ? AND search.rowid >= ? AND search.rowid < ?"
_JOINED = _MATCHES.replace("FROM search", "FROM search CROSS JOIN mentions ON id = search.rowid")


class Sql(NamedTuple):
    text: str
    parameters: tuple[object, ...] = ()

    def then(self, text: str, *parameters: object) -> "Sql":
        return Sql(f"{self.text} {text}", (*self.parameters, *parameters))


def as_list(values: Collection[str]) -> str:
    """Any number of values as one parameter. NUL is escaped, since `json_each` would end a value there."""
    escaped = [value.replace("\1", "\1\2").replace("\0", "\1\3") for value in values]
    return msgspec.json.encode(escaped).decode()


def first_id(time_ms: int) -> int:
    """Of the second that holds this moment."""
    return max(-_MAX_SECONDS, min(time_ms // 1000, _MAX_SECONDS)) * IDS_A_SECOND


def _narrowed(sql: Sql, query: MentionQuery) -> Sql:
    conditions = {
        "brand = ?": query.brand,
        f"+brand {IN_LIST}": None if query.brands is None else as_list(query.brands),
        "person = ?": query.person,
        f"person {IN_LIST}": None if query.people is None else as_list(query.people),
        "label = ?": query.label,
        "queue = ?": query.queue,
        "time_ms >= ?": query.since_ms,
        "time_ms < ?": query.until_ms,
    }
    for condition, value in conditions.items():
        if value is not None:
            sql = sql.then(f"AND {condition}", value)
    return sql.then("AND (time_ms, key) < (?, ?)", *query.before) if query.before else sql


def _expression(query: MentionQuery) -> str:
    """All its conditions but those of time, for the text index. Terms hold no quotes."""
    single: dict[Facet, str | None] = {
        "brand": query.brand,
        "person": query.person,
        "label": query.label,
        "queue": query.queue,
    }
    several: dict[Facet, tuple[str, ...] | None] = {"brand": query.brands, "person": query.people}
    groups = [
        *query.terms,
        *([tag(facet, value)] for facet, value in single.items() if value is not None),
        *([tag(facet, value) for value in values] for facet, values in several.items() if values is not None),
    ]
    # No mention has the term "_".
    return " AND ".join('("' + '" OR "'.join(group or "_") + '")' for group in groups)


def _needs_text_index(query: MentionQuery) -> bool:
    by_person = query.person is not None or query.people is not None
    return bool(query.terms or query.queue or query.brands is not None or (by_person and query.brand is None))


def _bounds(query: MentionQuery) -> Span:
    ends_ms = [LATEST_MS if query.until_ms is None else query.until_ms - 1, *(query.before or ())[:1]]
    return EARLIEST_MS if query.since_ms is None else query.since_ms, min(ends_ms)


def _id_range(query: MentionQuery) -> tuple[int, int]:
    """The whole seconds that the query touches."""
    first_ms, last_ms = _bounds(query)
    return first_id(first_ms), first_id(last_ms) + IDS_A_SECOND


def last_wanted(query: MentionQuery) -> Sql | None:
    """For a page of the text index's matches: the id of one that is as far in as the page's end."""
    if not _needs_text_index(query) or query.limit is None or query.order not in ("oldest", "newest"):
        return None
    sql = _narrowed(Sql(f"SELECT id {_JOINED}", (_expression(query), *_id_range(query))), query)
    direction = "DESC" if query.order == "newest" else ""
    return sql.then(f"ORDER BY search.rowid {direction} LIMIT 1 OFFSET ?", query.offset + query.limit - 1)


def bodies(query: MentionQuery, last_id: int | None, by_reach: bool) -> Sql:
    """`by_reach` walks all the queue's complaints in that order, which beats a sort where many match."""
    if by_reach:
        sql = Sql("SELECT body FROM mentions INDEXED BY complaints_by_reach WHERE 1")
    elif _needs_text_index(query):
        low, high = _id_range(query)
        if last_id is not None:
            second = last_id - last_id % IDS_A_SECOND
            low, high = (second, high) if query.order == "newest" else (low, second + IDS_A_SECOND)
        sql = Sql(f"SELECT body {_JOINED}", (_expression(query), low, high))
    else:
        sql = Sql("SELECT body FROM mentions WHERE 1")
    limit = -1 if query.limit is None else query.limit
    return _narrowed(sql, query).then(
        f"ORDER BY {_ORDERS[query.order]} LIMIT ? OFFSET ?", limit, query.offset
    )


def _counts_by_time(query: MentionQuery) -> list[Sql]:
    """The whole hours are already counted."""
    first_ms, last_ms = (floor_ms(time_ms, HOUR_MS) for time_ms in _bounds(query))
    whole = "SELECT coalesce(sum(mentions), 0) FROM hours WHERE start_ms > ? AND start_ms < ?"
    part = "SELECT count(*) FROM mentions NOT INDEXED WHERE id >= ? AND id < ?"
    edges = (
        Sql(part, (first_id(start_ms), first_id(start_ms + HOUR_MS))) for start_ms in {first_ms, last_ms}
    )
    return [Sql(whole, (first_ms, last_ms)), *(_narrowed(edge, query) for edge in edges)]


def counts(query: MentionQuery) -> list[Sql]:
    """They add up to the answer. Only the first and last seconds need more than an index."""
    if not (expression := _expression(query)):
        return _counts_by_time(query)
    low, high = _id_range(query)
    edges = {(start, start + IDS_A_SECOND) for start in (low, high - IDS_A_SECOND)}
    return [
        Sql(f"SELECT count(*) {_MATCHES}", (expression, low + IDS_A_SECOND, high - IDS_A_SECOND)),
        *(_narrowed(Sql(f"SELECT count(*) {_JOINED}", (expression, *edge)), query) for edge in edges),
    ]
