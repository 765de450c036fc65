"""The `Store` interface, in SQLite's terms."""

import sqlite3
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from itertools import chain, repeat
from pathlib import Path

from goodword.analytics.formulas.image import Hour
from goodword.domain.batching import batched
from goodword.domain.mentions import Mention
from goodword.domain.records import Derived, Record
from goodword.store.base import MentionQuery, R, Store, hours_from
from goodword.store.changes import EARLIEST_MS, LATEST_MS, change_at, expiry
from goodword.store.sqlite import queries, writing
from goodword.store.sqlite.database import Database
from goodword.store.sqlite.queries import IN_LIST, Sql, as_list
from goodword.store.sqlite.writing import Places

_MAX_READ_AT_ONCE, _ROLLUPS_READ_AT_ONCE = 2000, 8
MAX_SORTED = 1000
_PAGES_A_MERGE = 200


class SqliteStore(Store):
    def __init__(self, folder: Path, create: bool = True) -> None:
        self._file = Database(folder, create)

    @contextmanager
    def _writing(self) -> Iterator[tuple[sqlite3.Connection, Places]]:
        """One transaction, which logs the places of mentions that the caller adds to the list."""
        with self._file.connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection, (places := Places())
            if places:
                writing.put_records(connection, [change_at(places)])
            connection.execute("COMMIT")

    @contextmanager
    def snapshot(self) -> Iterator[Store]:
        frozen = copy(self)
        with self._file.frozen() as frozen._file:
            yield frozen

    def write(self, put: Sequence[Record], delete: Sequence[Record] = ()) -> None:
        if not put and not delete:
            return
        with self._writing() as (connection, places):
            if mentions := [record for record in put if isinstance(record, Mention)]:
                places += writing.put_mentions(connection, mentions)
            writing.put_records(connection, (record for record in put if not isinstance(record, Mention)))
            places += writing.bury(
                connection, [record.key for record in delete if isinstance(record, Mention)]
            )
            connection.executemany(
                "DELETE FROM records WHERE collection = ? AND key = ?",
                [(record.collection, record.key) for record in delete if not isinstance(record, Mention)],
            )

    def set_aside(self, mentions: Sequence[Mention]) -> None:
        with self._writing() as (connection, places):
            connection.execute(writing.MARK_UNTIDY)
            known = writing.revisions(connection, [mention.key for mention in mentions])
            places += writing.remove_mentions(
                connection, [m.key for m in mentions if known.get(m.key) == m.revision]
            )

    def bury(self, mention_keys: Collection[str]) -> None:
        with self._writing() as (connection, places):
            places += writing.bury(connection, mention_keys)

    def tombstones(self) -> Iterator[str]:
        return (key for (key,) in self._file.rows("SELECT key FROM tombstones"))

    @staticmethod
    def _table_of(kind: type[Record]) -> str:
        """The start of a clause that selects the rows of a kind."""
        return "mentions WHERE 1" if kind is Mention else f"records WHERE collection = '{kind.collection}'"

    def get(self, kind: type[R], keys: Collection[str]) -> dict[str, R]:
        sql = f"SELECT body FROM {self._table_of(kind)} AND key {IN_LIST}"
        # Roll-ups are large, and fresh memory for many at once costs more than the queries do.
        size = _ROLLUPS_READ_AT_ONCE if issubclass(kind, Derived) else _MAX_READ_AT_ONCE
        batches = map(as_list, batched(keys, size))
        return {
            record.key: record for batch in batches for record in self._file.few_records(kind, sql, batch)
        }

    def scan(self, kind: type[R], groups: Collection[str] | None = None) -> Iterator[R]:
        if groups is None:
            return self._file.records(kind, f"SELECT body FROM {self._table_of(kind)} ORDER BY time_ms, key")
        return self._among(kind, "grouped_by", groups)

    def latest(
        self,
        kind: type[R],
        limit: int,
        groups: Collection[str] | None = None,
        until_ms: int | None = None,
        unresolved: bool = False,
    ) -> list[R]:
        sql = Sql(f"SELECT body FROM {self._table_of(kind)}{' AND unresolved' * unresolved}")
        sql = sql if groups is None else sql.then(f"AND grouped_by {IN_LIST}", as_list(groups))
        sql = sql if until_ms is None else sql.then("AND time_ms < ?", until_ms)
        text, parameters = sql.then("ORDER BY time_ms DESC, key DESC LIMIT ?", limit)
        return self._file.few_records(kind, text, *parameters)

    def written_by(self, kind: type[R], people: Collection[str]) -> Iterator[R]:
        return self._among(kind, "writer", people)

    def _among(self, kind: type[R], column: str, values: Collection[str]) -> Iterator[R]:
        # The plus keeps SQLite from walking the whole collection in time order.
        sql = f"SELECT body FROM {self._table_of(kind)} AND {column} {IN_LIST} ORDER BY +time_ms, key"
        return self._file.records(kind, sql, as_list(values))

    def expire(self, kind: type[Record], before_ms: int) -> None:
        with self._writing() as (connection, _):
            brands = self.brands() if kind is Mention else []
            sql = f"DELETE FROM {self._table_of(kind)} AND time_ms < ?"
            if (count := connection.execute(sql, (before_ms,)).rowcount) and brands:
                writing.put_records(connection, [expiry(brands, before_ms, count)])
                connection.execute(writing.MARK_UNTIDY)

    def revisions(self, mention_keys: Collection[str]) -> dict[str, int]:
        with self._file.connection() as connection:
            return writing.revisions(connection, mention_keys)

    def mentions(self, query: MentionQuery) -> Iterator[Mention]:
        last = queries.last_wanted(query)
        last_id = last and max((id_ for (id_,) in self._file.rows(last.text, *last.parameters)), default=None)
        by_reach = query.order == "reach" and query.queue is not None and not query.terms
        text, parameters = queries.bodies(query, last_id, by_reach and self.count(query) > MAX_SORTED)
        if query.limit is not None and query.limit <= _MAX_READ_AT_ONCE:
            return iter(self._file.few_records(Mention, text, *parameters))
        return self._file.records(Mention, text, *parameters)

    def count(self, query: MentionQuery) -> int:
        return sum(
            count for text, given in queries.counts(query) for (count,) in self._file.rows(text, *given)
        )

    def brands(self) -> list[str]:
        # From each name to the next, where DISTINCT would read every row.
        sql = """
            WITH RECURSIVE names (name) AS (
                SELECT min(brand) FROM mentions
                UNION ALL
                SELECT (SELECT min(brand) FROM mentions WHERE brand > name) FROM names WHERE name NOTNULL
            ) SELECT name FROM names WHERE name NOTNULL"""
        return [brand for (brand,) in self._file.rows(sql)]

    def hours(self, brand: str, since_ms: int | None = None, until_ms: int | None = None) -> list[Hour]:
        sql = (
            "SELECT start_ms, label, mentions, checksum FROM hours "
            "WHERE brand = ? AND start_ms >= ? AND start_ms < ? AND mentions ORDER BY start_ms"
        )
        bounds = EARLIEST_MS if since_ms is None else since_ms, LATEST_MS if until_ms is None else until_ms
        return hours_from(self._file.rows(sql, brand, *bounds))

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
