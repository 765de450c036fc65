"""The `Store` interface, in Elasticsearch's terms."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from goodword.config.elasticsearch import Elasticsearch
from goodword.errors import GoodwordError
from goodword.records import Mention, Record
from goodword.scores.image import Hour
from goodword.store.base import MentionQuery, R, Store, hours_from
from goodword.store.elastic import writing
from goodword.store.elastic.connection import Connection, Json
from goodword.store.elastic.documents import LONGEST_TERM, TIME, decode, term
from goodword.store.elastic.indices import Indices
from goodword.store.elastic.reading import Reader

_MOST_TERMS = 65_536
_FEW_KEYS = 20
_OLDEST: list[Json] = [{TIME: "asc"}, {"key": "asc"}]
_ORDERS: dict[str, list[Json]] = {
    "oldest": _OLDEST,
    "newest": [{TIME: "desc"}, {"key": "desc"}],
    "person": [{"brand": "asc"}, {"person": "asc"}, *_OLDEST],
}


def _between(since_ms: int | None, until_ms: int | None) -> Json:
    """Even with no bounds, this leaves tombstones out."""
    return {"range": {TIME: {"gte": since_ms, "lt": until_ms, "format": "epoch_millis"}}}


def _one_of(field: str, values: Collection[str]) -> Json:
    terms = [term(value) for value in values]
    starts = range(0, len(terms) or 1, _MOST_TERMS)
    return {"bool": {"should": [{"terms": {field: terms[start : start + _MOST_TERMS]}} for start in starts]}}


def _by_kind(records: Sequence[Record]) -> dict[type[Record], list[Record]]:
    kinds = defaultdict(list)
    for record in records:
        kinds[type(record)].append(record)
    return kinds


class ElasticStore(Store):
    def __init__(self, settings: Elasticsearch, create: bool = True) -> None:
        self._connection = Connection(settings)
        self._indices = Indices(self._connection, settings)
        try:
            if create:
                self._indices.ensure(Mention)
            elif not self._indices.exists(Mention):
                raise GoodwordError(
                    f"nothing is stored in {self._indices.pattern} at {settings.url}: "
                    "run `goodword watch` first, or check elasticsearch.prefix"
                )
        except GoodwordError:
            self.close()
            raise

    def _reader(self, kind: type[Record]) -> Reader:
        return Reader(self._connection, self._indices.name(kind))

    def _send(self, kind: type[Record], actions: Iterator[bytes]) -> None:
        self._indices.ensure(kind)
        writing.send(self._connection, self._indices.name(kind), actions)

    def write(self, put: Sequence[Record], delete: Sequence[Record] = ()) -> None:
        # A request for each kind, since one request writes to its indices in no set order.
        for kind, records in _by_kind(put).items():
            # Only the last of a key, or a retry could put an earlier one back. Mentions have versions.
            latest = records if kind is Mention else {record.key: record for record in records}.values()
            self._send(kind, map(writing.put_action, latest))
        for kind, records in _by_kind(delete).items():
            if kind is Mention or self._indices.exists(kind):
                self._send(kind, map(writing.delete_action, records))

    def get(self, kind: type[R], keys: Collection[str]) -> dict[str, R]:
        # A missing index, as that of erasures mostly is, answers each key with an error of its own.
        if len(keys) > _FEW_KEYS and not self._indices.exists(kind):
            return {}
        documents = self._reader(kind).by_key(keys, source=True)
        return {key: decode(kind, found) for key, found in documents if "record" in found["_source"]}

    def scan(self, kind: type[R], groups: Collection[str] | None = None) -> Iterator[R]:
        if groups is not None and not groups:
            return iter(())
        filters = [_between(None, None) if groups is None else _one_of("group", groups)]
        return (decode(kind, hit) for hit in self._reader(kind).hits(filters, _OLDEST, None))

    def expire(self, kind: type[Record], before_ms: int) -> None:
        old = self._reader(kind).hits(
            [_between(None, before_ms)], _OLDEST, None, source=False, seq_no_primary_term=True
        )
        writing.send(self._connection, self._indices.name(kind), map(writing.expire_action, old))

    def revisions(self, mention_keys: Collection[str]) -> dict[str, int]:
        documents = self._reader(Mention).by_key(mention_keys, source=False)
        return {key: found["_version"] for key, found in documents}

    def mentions(self, query: MentionQuery) -> Iterator[Mention]:
        wanted = {"brand": query.brand, "person": query.person, "label": query.label}
        filters = [{"term": {field: term(value)}} for field, value in wanted.items() if value is not None]
        filters.append(_between(query.since_ms, query.until_ms))
        if query.people is not None:
            filters.append(_one_of("person", query.people))
        hits = self._reader(Mention).hits(filters, _ORDERS[query.order], query.limit)
        return (decode(Mention, hit) for hit in hits)

    def brands(self) -> list[str]:
        buckets = self._reader(Mention).buckets([], {}, brand={"terms": {"field": "brand"}})
        return sorted(name for bucket in buckets for name in self._brand_named(bucket["key"]["brand"]))

    def _brand_named(self, brand_term: str) -> list[str]:
        """The full name behind a term, which may have been cut short."""
        if len(brand_term) <= LONGEST_TERM:
            return [brand_term]
        hits = self._reader(Mention).hits([{"term": {"brand": brand_term}}], _OLDEST, 1)
        return [decode(Mention, hit).brand for hit in hits]

    def hours(self, brand: str) -> list[Hour]:
        buckets = self._reader(Mention).buckets(
            [{"term": {"brand": term(brand)}}],
            {"marks": {"sum": {"field": "mark"}}},
            start_ms={"date_histogram": {"field": TIME, "fixed_interval": "1h"}},
            label={"terms": {"field": "label", "missing_bucket": True}},
        )
        return hours_from(
            (b["key"]["start_ms"], b["key"]["label"] or "unscored", b["doc_count"], int(b["marks"]["value"]))
            for b in buckets
        )

    def purge(self) -> None:
        indices, pattern = self._connection.client.indices, self._indices.pattern
        self._connection.call(lambda: indices.flush(index=pattern))
        # A merge can take longer than any request may.
        self._connection.call(
            lambda: indices.forcemerge(index=pattern, only_expunge_deletes=True, wait_for_completion=False)
        )

    def close(self) -> None:
        self._connection.client.close()
