"""The `Store` interface, in SQLite's terms."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from goodword.domain.batching import batched
from goodword.domain.mentions import Mention, Tombstone
from goodword.domain.records import R, Record
from goodword.store.base import Order, Place, Store
from goodword.store.filters import ALL_TIME, EVERYTHING, Filter, Period
from goodword.store.records import Update, changes
from goodword.store.sqlite import reading, writing
from goodword.store.sqlite.database import Database
from goodword.store.sqlite.migration import migrate
from goodword.store.sqlite.queries import as_list, in_list, ordered

_PAGES_A_MERGE = 200


class SqliteStore(Store):
    def __init__(self, folder: Path, create: bool = True) -> None:
        super().__init__()
        self._file = Database(folder, create)
        migrate(self._file, self.kinds)

    @contextmanager
    def snapshot(self) -> Iterator[Store]:
        frozen = copy(self)
        # Its repositories must read through it, too.
        Store.__init__(frozen)
        with self._file.frozen() as frozen._file:
            yield frozen

    def write(self, put: Sequence[Record], delete: Sequence[Record] = ()) -> None:
        if put or delete:
            with self._file.transaction() as connection:
                writing.put(connection, put)
                writing.delete(connection, delete)

    def update(self, kind: type[R], keys: Collection[str], change: Update[R]) -> dict[str, R]:
        if not keys:
            return {}
        # No other writer can come between the read and the write.
        with self._file.transaction() as connection:
            stored, gone = self.get(kind, keys), self.get(Tombstone, keys if kind is Mention else ())
            changed = changes({key: stored.get(key) for key in keys if key not in gone}, change)
            writing.put(connection, list(changed.values()))
        return stored | changed

    def get(self, kind: type[R], keys: Collection[str]) -> dict[str, R]:
        sql = f"SELECT body FROM {kind.collection} WHERE key {in_list()}"
        batches = map(as_list, batched(keys, reading.MAX_READ_AT_ONCE))
        return {each.key: each for batch in batches for each in self._file.few_records(kind, sql, [batch])}

    def scan(
        self,
        kind: type[R],
        where: Mapping[str, Collection[str]] = {},
        period: Period = ALL_TIME,
        newest: int | None = None,
    ) -> Iterator[R]:
        conditions = "".join(f" AND {name} {in_list()}" for name in where)
        sql = f"SELECT body FROM {kind.collection} WHERE time_ms >= ? AND time_ms < ?{conditions}"
        # The plus keeps SQLite from walking the whole table in time order.
        sql = f"{sql} {ordered('newest' if newest else 'oldest', newest, 0)}".replace(
            "time_ms", "+time_ms" if where else "time_ms"
        )
        read = self._file.few_records if newest else self._file.records
        return iter(read(kind, sql, [period.since_ms, period.until_ms, *map(as_list, where.values())]))

    def expire(self, kind: type[Record], before_ms: int) -> None:
        with self._file.transaction() as connection:
            if kind is Mention:
                writing.remove_mentions(connection, "time_ms < ?1", before_ms)
            else:
                connection.execute(f"DELETE FROM {kind.collection} WHERE time_ms < ?", [before_ms])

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
        return reading.mentions(self._file, filter_, order, limit, offset, after, with_excluded)

    def count(self, filter_: Filter = EVERYTHING) -> int:
        return reading.count(self._file, filter_)

    def aggregate(
        self, filter_: Filter, by: Sequence[str], sums: Sequence[str] = (), every_ms: int = 0
    ) -> list[list[Any]]:
        return reading.aggregate(self._file, filter_, by, sums, every_ms)

    def columns(self, filter_: Filter, names: Sequence[str], newest: int | None = None) -> list[list[Any]]:
        return reading.columns(self._file, filter_, names, newest)

    def brands(self) -> list[str]:
        return reading.brands(self._file)

    def tidy(self) -> None:
        with self._file.connection() as connection:
            [(last_mark,)] = connection.execute("SELECT max(flag) FROM untidy").fetchall()
            if last_mark is None:
                return
            # In steps, between which others can write. The first, being negative, takes in every segment.
            for pages in chain([-_PAGES_A_MERGE], repeat(_PAGES_A_MERGE)):
                changes, started = connection.total_changes, time.monotonic()
                connection.execute("INSERT INTO search (search, rank) VALUES ('merge', ?)", (pages,))
                if connection.total_changes - changes < 2:
                    break
                time.sleep(time.monotonic() - started)
            connection.execute("DELETE FROM untidy WHERE flag <= ?", (last_mark,))

    def purge(self) -> None:
        self.tidy()
        with self._file.connection() as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._file.close()
