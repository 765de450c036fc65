"""Reading the mention index: which of its tables and indices answers each filter quickest."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from goodword.domain.mentions import Mention
from goodword.domain.times import SECOND_MS, floor_ms
from goodword.store.base import Order, Place
from goodword.store.fields import FIELDS
from goodword.store.filters import EARLIEST_MS, EVERYTHING, LATEST_MS, Filter, Is, Period, conjunction
from goodword.store.sqlite.database import Database, Parameters
from goodword.store.sqlite.queries import IDS_A_SECOND, Query, grouped, ordered, step_of

MAX_READ_AT_ONCE = 2000
# With more matches than this, walking the complaints in the order of reach beats sorting.
MAX_SORTED = 1000
# Reading a match from the table costs about as much as passing this many rows of the brands' index.
_ROWS_A_MATCH = 10


def brands(file: Database) -> list[str]:
    # From each name to the next, where DISTINCT would read every row.
    first = "SELECT min(brand) FROM mentions WHERE excluded = 0"
    names = f"{first} UNION ALL SELECT ({first} AND brand > name) FROM names WHERE name NOT NULL"
    sql = f"WITH RECURSIVE names (name) AS ({names}) SELECT json_group_array(name) FROM names"
    return _lists(file, sql)[0][:-1]


def _lists(file: Database, sql: str, parameters: Parameters = ()) -> list[list[Any]]:
    """Read one row of JSON arrays, which is many times as quick as a row for each value."""
    [row] = file.rows(sql, parameters)
    return list(map(msgspec.json.decode, row))


def _number(file: Database, query: Query, sql: str) -> int:
    return sum(number for (number,) in file.rows(sql, query.parameters))


def mentions(
    file: Database,
    filter_: Filter,
    order: Order,
    limit: int | None,
    offset: int,
    after: Place | None,
    with_excluded: bool,
) -> Iterator[Mention]:
    query = Query(filter_, with_excluded)
    later = query.after(after, order)
    in_queue = any(
        isinstance(each, Is) and each.field == "queue" and len(each.values) == 1 for each in query.others
    )
    if order == "reach" and in_queue and count(file, filter_) > MAX_SORTED:
        source = query.by_index("reach")
    elif not query.searched and (query.brands is None or (query.is_one_brand and not with_excluded)):
        source = query.by_index("brand" if query.brands else "time")
    else:
        source = query.by_search()
        if limit and order != "reach":
            # Only the seconds up to that of the page's last match need be sorted.
            way = "DESC" if order == "newest" else ""
            last = f"SELECT id FROM {source} {later} ORDER BY search.rowid {way}"
            last += f" LIMIT 1 OFFSET {offset + limit - 1:d}"
            for (last_id,) in list(file.rows(last, query.parameters)):
                start_ms = last_id // IDS_A_SECOND * SECOND_MS
                source = query.by_search(Period(start_ms) if way else Period(until_ms=start_ms + SECOND_MS))
    sql = f"SELECT body FROM {source} {later} {ordered(order, limit, offset)}"
    read = file.few_records if limit is not None and limit <= MAX_READ_AT_ONCE else file.records
    return iter(read(Mention, sql, query.parameters))


def _parts(period: Period, width_ms: int) -> tuple[Period, list[Period]]:
    """A period's whole steps, and what is left at its ends."""
    since_ms = min(-floor_ms(-period.since_ms, width_ms), period.until_ms)
    until_ms = max(floor_ms(period.until_ms, width_ms), since_ms)
    ends = [Period(period.since_ms, since_ms), Period(until_ms, period.until_ms)]
    real = [end for end in ends if EARLIEST_MS < end.since_ms < end.until_ms < LATEST_MS]
    return Period(since_ms, until_ms), real


def count(file: Database, filter_: Filter) -> int:
    query = Query(filter_)
    if not query.others or query.searched != query.others:
        return sum(row[-1] for row in aggregate(file, filter_, ["brand"], (), 0))
    whole, ends = _parts(query.period, SECOND_MS)
    sources = [query.matches(whole)] * (whole.since_ms < whole.until_ms) + list(map(query.by_search, ends))
    return sum(_number(file, query, f"SELECT count(*) FROM {source}") for source in sources)


def _by_brand(file: Database, filter_: Filter) -> Query:
    """A query that names its brands, since only then can the index skip to each one's period."""
    return Query(filter_ if conjunction(filter_).brands else filter_ & Is("brand", *brands(file)))


def _scan(file: Database, query: Query) -> str:
    """The FROM and WHERE for reading every match."""
    if query.searched:
        matches = _number(file, query, f"SELECT count(*) FROM {query.matches(query.period)}")
        if matches < MAX_SORTED or matches * _ROWS_A_MATCH < count(
            file, query.period & (query.brands or EVERYTHING)
        ):
            return query.by_search()
    return query.by_index("brand")


def _selects(
    file: Database, query: Query, by: Sequence[str], sums: Sequence[str], every_ms: int
) -> list[str]:
    """The SELECTs whose groups add up to an aggregate: a scan, or the ready sums and what they leave out."""
    field, *more = [name for name in by if name != "brand"] or ["label"]
    width_ms = next((width for width in FIELDS[field].summed_ms if every_ms % width == 0), None)
    if query.others or more or not width_ms or set(sums) - {"checksum"}:
        return [grouped(_scan(file, query), by, sums, every_ms)]
    whole, ends = _parts(query.period, width_ms)
    keys = ["brand" if name == "brand" else "value" for name in by]
    keys += [step_of("start_ms", every_ms)] if every_ms else []
    of_brands = query.condition(query.brands or EVERYTHING)
    return [
        f"SELECT {', '.join(keys)}, sum(mentions){', sum(checksum)' * len(sums)} FROM sums "
        f"WHERE field = '{field}' AND width_ms = {width_ms} AND {of_brands} "
        f"AND start_ms >= {whole.since_ms:d} AND start_ms < {whole.until_ms:d} GROUP BY {', '.join(keys)}",
        *(grouped(query.by_index("brand", end), by, sums, every_ms) for end in ends),
    ]


def aggregate(
    file: Database, filter_: Filter, by: Sequence[str], sums: Sequence[str], every_ms: int
) -> list[list[Any]]:
    query = _by_brand(file, filter_)
    first, *others = _selects(file, query, by, sums, every_ms)
    keys = [f"key{place}" for place in range(len(by) + bool(every_ms))]
    totals = [f"total{place}" for place in range(1 + len(sums))]
    names, rows = ", ".join(keys + totals), "found"
    if others:
        added = ", ".join([*keys, *(f"sum({name}) AS {name}" for name in totals)])
        rows = f"(SELECT {added} FROM found GROUP BY {', '.join(keys)})"
    sql = f"WITH found ({names}) AS ({' UNION ALL '.join([first, *others])})"
    sql += f" SELECT json_group_array(json_array({names})) FROM {rows}"
    return _lists(file, sql, query.parameters)[0]


def columns(file: Database, filter_: Filter, names: Sequence[str], newest: int | None) -> list[list[Any]]:
    query = _by_brand(file, filter_)
    source = _scan(file, query)
    # One brand's run of its index is in order already, and asking for an order would copy each row.
    if newest or source.startswith("search") or not query.is_one_brand:
        in_order = ordered("newest" if newest else "oldest", newest, 0)
        source = f"(SELECT {', '.join(names)} FROM {source} {in_order})"
    arrays = ", ".join(f"CAST(json_group_array({name}) AS BLOB)" for name in names)
    found = _lists(file, f"SELECT {arrays} FROM {source}", query.parameters)
    return [column[::-1] for column in found] if newest else found
