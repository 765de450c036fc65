"""The `Store` interface, in Elasticsearch's terms."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from goodword.config.elasticsearch import Elasticsearch
from goodword.domain.errors import GoodwordError
from goodword.domain.mentions import Mention, Tombstone
from goodword.domain.records import Json, R, Record
from goodword.domain.times import DAY_MS
from goodword.store.base import Order, Place, Store
from goodword.store.elastic import writing
from goodword.store.elastic.connection import Connection
from goodword.store.elastic.documents import TIME, decode, term
from goodword.store.elastic.indices import Indices
from goodword.store.elastic.migration import migrate
from goodword.store.elastic.queries import MENTION_TIME, clauses, one_of, sorting, within
from goodword.store.elastic.reading import LARGE_PAGE_SIZE, PAGE_SIZE, Reader
from goodword.store.filters import ALL_TIME, EVERYTHING, Filter, Period
from goodword.store.records import Update, by_kind, changes

_FEW_KEYS = 20


class ElasticStore(Store):
    serves_kibana = True

    def __init__(self, settings: Elasticsearch, create: bool = True) -> None:
        super().__init__()
        self._connection = Connection(settings)
        self._indices = Indices(self._connection, settings)
        try:
            migrate(self._connection, self._indices, self.kinds)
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

    def _reader(self, kind: type[Record] = Mention) -> Reader:
        return Reader(self._connection, self._indices.name(kind.collection))

    def _send(self, kind: type[Record], actions: Iterable[bytes]) -> set[bytes]:
        self._indices.ensure(kind)
        return writing.send(self._connection, self._indices.name(kind.collection), actions)

    def write(self, put: Sequence[Record], delete: Sequence[Record] = ()) -> None:
        # A request for each kind, since one request writes to its indices in no set order.
        for kind, records in by_kind(put).items():
            # Only the last of a key, or a retry could put an earlier one back.
            latest = records if kind is Mention else {each.key: each for each in records}.values()
            self._send(kind, map(writing.put_action, latest))
        for kind, records in by_kind(delete).items():
            if kind is Mention:
                self.write([Tombstone(key=each.key) for each in records])
            elif self._indices.exists(kind):
                self._send(kind, map(writing.delete_action, records))

    def _documents(self, kind: type[Record], keys: Collection[str]) -> dict[str, Json]:
        # A missing index, as that of erasures mostly is, answers each key with an error of its own.
        if len(keys) > _FEW_KEYS and not self._indices.exists(kind):
            return {}
        return dict(self._reader(kind).by_key(keys))

    def update(self, kind: type[R], keys: Collection[str], change: Update[R]) -> dict[str, R]:
        current: dict[str, R] = {}
        while keys:
            found = self._documents(kind, keys)
            stored = {key: decode(kind, found.get(key, {})) for key in keys}
            changed = changes({key: old for key, old in stored.items() if old or key not in found}, change)
            actions = {key: writing.replace_action(new, found.get(key)) for key, new in changed.items()}
            refused = self._send(kind, actions.values()) if actions else set()
            keys = {key for key, action in actions.items() if action in refused}
            current |= {key: each for key, each in (stored | changed).items() if each and key not in keys}
        return current

    def get(self, kind: type[R], keys: Collection[str]) -> dict[str, R]:
        return {
            key: each for key, found in self._documents(kind, keys).items() if (each := decode(kind, found))
        }

    def _records(
        self, kind: type[R], filters: list[Json], sort: list[Json], limit: int | None, **options: Any
    ) -> Iterator[R]:
        hits = self._reader(kind).hits(
            filters, sort, limit, source_includes=["key", "record", "erased"], **options
        )
        return filter(None, (decode(kind, hit) for hit in hits))

    def scan(
        self,
        kind: type[R],
        where: Mapping[str, Collection[str]] = {},
        period: Period = ALL_TIME,
        newest: int | None = None,
    ) -> Iterator[R]:
        filters = [one_of(f"indexed.{name}", list(map(term, values))) for name, values in where.items()]
        filters.append({"term": {"erased": True}} if kind is Tombstone else within(TIME, period))
        return self._records(kind, filters, sorting("newest" if newest else "oldest", TIME), newest)

    def expire(self, kind: type[Record], before_ms: int) -> None:
        field = MENTION_TIME if kind is Mention else TIME
        old = self._reader(kind).hits(
            [within(field, Period(until_ms=before_ms))],
            sorting("oldest", field),
            source=False,
            seq_no_primary_term=True,
        )
        writing.send(self._connection, self._indices.name(kind.collection), map(writing.expire_action, old))

    def mentions(
        self,
        filter_: Filter = EVERYTHING,
        order: Order = "oldest",
        limit: int | None = None,
        *,
        offset: int = 0,
        after: Place | None = None,
        with_excluded: bool = False,
    ) -> Iterator[Mention]:
        limit = None if limit is None else offset + limit
        options = {"search_after": [after[0], term(after[1])]} if after else {}

        def read(chosen: Filter) -> Iterator[Mention]:
            return self._records(Mention, clauses(chosen, with_excluded), sorting(order), limit, **options)

        # The last day may have enough. Lucene would otherwise visit every mention.
        if order == "newest" and limit and limit <= PAGE_SIZE:
            last_ms = after[0] if after else self._reader().greatest(MENTION_TIME) or 0
            if len(recent := list(read(filter_ & Period(last_ms - DAY_MS)))) == limit:
                return iter(recent[offset:])
        return islice(read(filter_), offset, None)

    def count(self, filter_: Filter = EVERYTHING) -> int:
        return self._reader().count(clauses(filter_))

    def aggregate(
        self, filter_: Filter, by: Sequence[str], sums: Sequence[str] = (), every_ms: int = 0
    ) -> list[list[Any]]:
        sources: Json = {name: {"terms": {"field": f"columns.{name}"}} for name in by}
        if every_ms:
            sources["step"] = {"date_histogram": {"field": TIME, "fixed_interval": f"{every_ms}ms"}}
        totals = {name: {"sum": {"field": f"columns.{name}"}} for name in sums}
        return [
            [*bucket["key"].values(), bucket["doc_count"], *(int(bucket[name]["value"]) for name in sums)]
            for bucket in self._reader().buckets(clauses(filter_), totals, **sources)
        ]

    def columns(self, filter_: Filter, names: Sequence[str], newest: int | None = None) -> list[list[Any]]:
        fields = [f"columns.{name}" for name in names]
        options: Json = {"docvalue_fields": fields, "stored_fields": "_none_"}
        hits = self._reader().hits(
            clauses(filter_), sorting("newest" if newest else "oldest"), newest, LARGE_PAGE_SIZE, **options
        )
        rows = [hit.get("fields", {}) for hit in hits][:: -1 if newest else 1]
        return [[row[field][0] if field in row else None for row in rows] for field in fields]

    def brands(self) -> list[str]:
        return sorted(brand for brand, _ in self.aggregate(EVERYTHING, ["brand"]))

    def purge(self) -> None:
        indices, pattern = self._connection.client.indices, self._indices.pattern
        self._connection.call(lambda: indices.flush(index=pattern))
        # A merge can take longer than any request may.
        self._connection.call(
            lambda: indices.forcemerge(index=pattern, only_expunge_deletes=True, wait_for_completion=False)
        )

    def close(self) -> None:
        self._connection.client.close()
