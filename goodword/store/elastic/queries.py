"""Filters, as Elasticsearch's queries."""

from collections.abc import Sequence

from goodword.domain.records import Json
from goodword.store.base import Order
from goodword.store.fields import FIELDS, storable, tag
from goodword.store.filters import And, Filter, Is, Not, Or, Period, conjunction

MENTION_TIME = "columns.time_ms"
_MAX_TERMS = 65_536


def one_of(field: str, values: Sequence[object]) -> Json:
    starts = range(0, len(values) or 1, _MAX_TERMS)
    return {"bool": {"should": [{"terms": {field: values[start : start + _MAX_TERMS]}} for start in starts]}}


def within(field: str, period: Period) -> Json:
    """Even with no bounds, this leaves tombstones out."""
    return {"range": {field: {"gte": period.since_ms, "lt": period.until_ms}}}


def _query(filter_: Filter) -> Json:
    match filter_:
        case Is(field, values) if FIELDS[field].searched and field != "brand":
            return one_of("terms", [tag(field, storable(value)) for value in values])
        case Is(field, values):
            return one_of(f"columns.{field}", storable(list(values)))
        case And(parts):
            return {"bool": {"filter": list(map(_query, parts))}}
        case Or(parts):
            return {"bool": {"should": list(map(_query, parts))}} if parts else {"match_none": {}}
        case Not(part):
            return {"bool": {"must_not": _query(part)}}
    assert isinstance(filter_, Period)
    return within(MENTION_TIME, filter_)


def clauses(filter_: Filter, with_excluded: bool = False) -> list[Json]:
    brands, period, others = conjunction(filter_ if with_excluded else filter_ & ~Is("excluded", True))
    return [_query(each) for each in (period, brands, *others) if each]


def sorting(order: Order, time_field: str = MENTION_TIME) -> list[Json]:
    way = "asc" if order == "oldest" else "desc"
    return [*[{"columns.reach": way}] * (order == "reach"), {time_field: way}, {"key": way}]
