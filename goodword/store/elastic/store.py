"""The `Store` interface, in Elasticsearch's terms."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from goodword.analytics.formulas.image import Hour
from goodword.config.elasticsearch import Elasticsearch
from goodword.domain.errors import GoodwordError
from goodword.domain.mentions import Mention
from goodword.domain.records import Record
from goodword.domain.times import DAY_MS
from goodword.store.base import MentionQuery, R, Store, hours_from
from goodword.store.changes import Change, change_at, change_over, expiry
from goodword.store.elastic import writing
from goodword.store.elastic.connection import Connection, Json
from goodword.store.elastic.documents import LONGEST_TERM, TIME, decode, term
from goodword.store.elastic.indices import Indices
from goodword.store.elastic.reading import PAGE_SIZE, Reader

_MAX_TERMS = 65_536
_FEW_KEYS = 20
_OLDEST: list[Json] = [{TIME: "asc"}, {"key": "asc"}]
_NEWEST: list[Json] = [{TIME: "desc"}, {"key": "desc"}]
_ORDERS: dict[str, list[Json]] = {
    "oldest": _OLDEST,
    "newest": _NEWEST,
    "reach": [{"reach": "desc"}, *_NEWEST],
    "person": [{"brand": "asc"}, {"person": "asc"}, *_OLDEST],
}


def _between(since_ms: int | None, until_ms: int | None) -> Json:
    """Even with no bounds, this leaves tombstones out."""
    return {"range": {TIME: {"gte": since_ms, "lt": until_ms, "format": "epoch_millis"}}}


def _one_of(field: str, values: Collection[str]) -> Json:
    terms = [term(value) for value in values]
    starts = range(0, len(terms) or 1, _MAX_TERMS)
    return {"bool": {"should": [{"terms": {field: terms[start : start + _MAX_TERMS]}} for start in starts]}}


def _filters(query: MentionQuery) -> list[Json]:
    single = {"brand": query.brand, "person": query.person, "label": query.label, "queue": query.queue}
    several = [("brand", query.brands), ("person", query.people), *(("terms", each) for each in query.terms)]
    filters: list[Json] = [
        {"term": {field: term(value)}} for field, value in single.items() if value is not None
    ]
    filters += [_one_of(field, values) for field, values in several if values is not None]
    if query.before:
        time_ms, key = query.before
        tied = {"bool": {"filter": [_between(time_ms, time_ms + 1), {"range": {"key": {"lt": term(key)}}}]}}
        filters.append({"bool": {"should": [_between(None, time_ms), tied]}})
    return [*filters, _between(query.since_ms, query.until_ms)]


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

    @contextmanager
    def _changing(self, change: Change) -> Iterator[None]:
        """Logs it before, in case of a crash, and after, in case the first was dealt with too soon."""
        if change.spans:
            self.write([change])
        yield
        if change.spans:
            self.write([change_over(change.spans, 0)])

    def _change_to(self, mentions: Sequence[Mention], stored_keys: Collection[str]) -> Change:
        stored = self.get(Mention, stored_keys).values()
        return change_at(
            {(each.key, each.time_ms): (each.brand, each.time_ms) for each in (*mentions, *stored)}.values()
        )

    def write(self, put: Sequence[Record], delete: Sequence[Record] = ()) -> None:
        # A request for each kind, since one request writes to its indices in no set order.
        for kind, records in _by_kind(put).items():
            if kind is Mention:
                self._put_mentions([record for record in records if isinstance(record, Mention)])
            else:
                # Only the last of a key, or a retry could put an earlier one back.
                self._send(kind, map(writing.put_action, {each.key: each for each in records}.values()))
        for kind, records in _by_kind(delete).items():
            if kind is Mention:
                self.bury([record.key for record in records])
            elif self._indices.exists(kind):
                self._send(kind, map(writing.delete_action, records))

    def _put_mentions(self, mentions: list[Mention]) -> None:
        # The revision that one replaces may have had another time.
        with self._changing(self._change_to(mentions, [each.key for each in mentions if each.revision])):
            self._send(Mention, map(writing.put_action, mentions))

    def set_aside(self, mentions: Sequence[Mention]) -> None:
        with self._changing(self._change_to(mentions, ())):
            self._send(Mention, map(writing.set_aside_action, mentions))

    def bury(self, mention_keys: Collection[str]) -> None:
        with self._changing(self._change_to((), mention_keys)):
            self._send(Mention, map(writing.bury_action, mention_keys))

    def tombstones(self) -> Iterator[str]:
        hits = self._reader(Mention).hits([{"term": {"erased": True}}], [{"key": "asc"}], None)
        return (hit["_source"]["key"] for hit in hits)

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

    def latest(
        self,
        kind: type[R],
        limit: int,
        groups: Collection[str] | None = None,
        until_ms: int | None = None,
        unresolved: bool = False,
    ) -> list[R]:
        filters = [_between(None, until_ms), *([] if groups is None else [_one_of("group", groups)])]
        filters += [{"term": {"unresolved": True}}] * unresolved
        return [decode(kind, hit) for hit in self._reader(kind).hits(filters, _NEWEST, limit)]

    def written_by(self, kind: type[R], people: Collection[str]) -> Iterator[R]:
        return (
            decode(kind, hit) for hit in self._reader(kind).hits([_one_of("writer", people)], _OLDEST, None)
        )

    def expire(self, kind: type[Record], before_ms: int) -> None:
        old = self._reader(kind).hits(
            [_between(None, before_ms)], _OLDEST, None, source=False, seq_no_primary_term=True
        )
        count = self.count(MentionQuery(until_ms=before_ms)) if kind is Mention else 0
        with self._changing(expiry(self.brands() if count else (), before_ms, count)):
            writing.send(self._connection, self._indices.name(kind), map(writing.expire_action, old))

    def revisions(self, mention_keys: Collection[str]) -> dict[str, int]:
        documents = self._reader(Mention).by_key(mention_keys, source=False)
        return {key: found["_version"] for key, found in documents}

    def mentions(self, query: MentionQuery) -> Iterator[Mention]:
        limit = None if query.limit is None else query.offset + query.limit
        hits = self._recent_hits(query, limit) or self._reader(Mention).hits(
            _filters(query), _ORDERS[query.order], limit
        )
        return (decode(Mention, hit) for hit in islice(hits, query.offset, None))

    def _recent_hits(self, query: MentionQuery, limit: int | None) -> list[Json]:
        """The newest of every brand, if the last day has enough. Lucene would otherwise visit them all."""
        if query.order != "newest" or not limit or limit > PAGE_SIZE or query.brand or query.since_ms:
            return []
        reader = self._reader(Mention)
        recent = _between((query.until_ms or reader.greatest(TIME) or 0) - DAY_MS, None)
        hits = list(reader.hits([*_filters(query), recent], _ORDERS[query.order], limit))
        return hits if len(hits) == limit else []

    def count(self, query: MentionQuery) -> int:
        return self._reader(Mention).count(_filters(query))

    def brands(self) -> list[str]:
        buckets = self._reader(Mention).buckets([], {}, brand={"terms": {"field": "brand"}})
        return sorted(name for bucket in buckets for name in self._brand_named(bucket["key"]["brand"]))

    def _brand_named(self, brand_term: str) -> list[str]:
        """The full name behind a term, which may have been cut short."""
        if len(brand_term) <= LONGEST_TERM:
            return [brand_term]
        hits = self._reader(Mention).hits([{"term": {"brand": brand_term}}], _OLDEST, 1)
        return [decode(Mention, hit).brand for hit in hits]

    def hours(self, brand: str, since_ms: int | None = None, until_ms: int | None = None) -> list[Hour]:
        buckets = self._reader(Mention).buckets(
            [{"term": {"brand": term(brand)}}, _between(since_ms, until_ms)],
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
