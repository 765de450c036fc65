"""The store of one machine: a SQLite file in the data directory."""

import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from itertools import chain, repeat
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import msgspec
from filelock import FileLock

from goodword.errors import GoodwordError, UnavailableError
from goodword.records import Derived, Mention, Record
from goodword.scores.image import Hour
from goodword.store import sqlite_queries as queries
from goodword.store.base import ERASED, MentionQuery, R, Store, hours_from
from goodword.store.changes import EARLIEST_MS, LATEST_MS, change_at, expiry
from goodword.store.sqlite_queries import IDS_A_SECOND, IN_LIST, Sql, as_list, first_id
from goodword.store.terms import queue_of, reach_of, terms_of

SCHEMA_VERSION = 1
_FILE_NAME = "goodword.sqlite"
_MOST_READ_AT_ONCE, _ROLLUPS_READ_AT_ONCE = 5000, 8
MOST_SORTED = 1000
_PAGES_A_MERGE = 200
_MARK_UNTIDY = "INSERT INTO untidy VALUES (NULL)"
_NEXT_ID = f"(SELECT coalesce(max(id) + 1, ?1) FROM mentions WHERE id >= ?1 AND id < ?1 + {IDS_A_SECOND})"

Places = list[tuple[str, int]]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _revisions(connection: sqlite3.Connection, keys: Collection[str]) -> dict[str, int]:
    sql = (
        f"SELECT key, revision FROM mentions WHERE key {IN_LIST} "
        f"UNION ALL SELECT key, {ERASED} FROM tombstones WHERE key {IN_LIST}"
    )
    return dict(connection.execute(sql, [as_list(keys)] * 2))


def _put_records(connection: sqlite3.Connection, records: Iterable[Record]) -> None:
    rows = [(r.collection, r.key, r.time_ms, r.group, r.writer, r.unresolved, _json(r)) for r in records]
    connection.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def _remove_mentions(connection: sqlite3.Connection, keys: Collection[str]) -> Places:
    sql = f"DELETE FROM mentions WHERE key {IN_LIST} RETURNING brand, time_ms"
    return connection.execute(sql, [as_list(keys)]).fetchall() if keys else []


def _bury(connection: sqlite3.Connection, keys: Collection[str]) -> Places:
    connection.executemany("INSERT OR IGNORE INTO tombstones VALUES (?)", [(key,) for key in keys])
    if places := _remove_mentions(connection, keys):
        connection.execute(_MARK_UNTIDY)
    return places


def _mention_row(m: Mention) -> tuple[object, ...]:
    searched = (m.time_ms, m.brand, m.post.person, m.label, m.revision, m.mark, queue_of(m), reach_of(m))
    return (first_id(m.time_ms), m.key, *searched, _json(m), terms_of(m))


def _put_mentions(connection: sqlite3.Connection, mentions: Sequence[Mention]) -> Places:
    known = _revisions(connection, [mention.key for mention in mentions])
    stored, latest = set(known), {}
    for mention in mentions:
        if mention.revision > known.get(mention.key, -1):
            known[mention.key], latest[mention.key] = mention.revision, mention
    replaced = _remove_mentions(connection, stored & latest.keys())
    connection.executemany(
        f"INSERT INTO mentions VALUES ({_NEXT_ID}{', ?' * 11})", list(map(_mention_row, latest.values()))
    )
    connection.execute(
        f"INSERT INTO search (rowid, terms) SELECT id, terms FROM mentions WHERE key {IN_LIST} ORDER BY +id",
        [as_list(latest)],
    )
    return replaced + [(mention.brand, mention.time_ms) for mention in latest.values()]


class SqliteStore(Store):
    def __init__(self, folder: Path, create: bool = True) -> None:
        self._path = folder / _FILE_NAME
        self._idle: SimpleQueue[sqlite3.Connection] = SimpleQueue()
        self._held: sqlite3.Connection | None = None
        if not create and not self._path.exists():
            raise GoodwordError(f"nothing is stored in {folder}: run `goodword watch` first, or pass --data")
        # Posts are personal data, so other users of the machine are kept out.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Two processes may start together, and a change of journal mode waits for no lock of SQLite's.
        with FileLock(folder / "schema.lock"), self._connection() as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > SCHEMA_VERSION:
                raise GoodwordError(
                    f"{self._path} was written by a newer Goodword (schema {version}): upgrade"
                )
            if version == 0:
                schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
                connection.execute("PRAGMA journal_mode = WAL")
                connection.executescript(f"BEGIN; {schema}; PRAGMA user_version = {SCHEMA_VERSION}; COMMIT")

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, timeout=30, isolation_level=None, check_same_thread=False)
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
        return connection

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """A connection that nothing else is using, so that a half-read query holds up no other call."""
        try:
            if self._held:
                yield self._held
                return
            try:
                connection = self._idle.get_nowait()
            except Empty:
                connection = self._connect()
            try:
                yield connection
            finally:
                connection.rollback()
                self._idle.put(connection)
        except sqlite3.DatabaseError as error:
            raise self._fault(error) from error

    def _fault(self, error: Exception) -> GoodwordError:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            return GoodwordError(
                f"the disk of {self._path.parent} is full or failing: "
                "free some space, and run the same command again"
            )
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or isinstance(error, msgspec.DecodeError):
            return GoodwordError(
                f"{self._path} is damaged, and was left as it is: `goodword restore BACKUP --data NEW_DIR`"
            )
        kind = UnavailableError if name.startswith("SQLITE_BUSY") else GoodwordError
        return kind(f"can't use {self._path}: {error}")

    @contextmanager
    def _writing(self) -> Iterator[tuple[sqlite3.Connection, Places]]:
        """One transaction, which logs the places of mentions that the caller adds to the list."""
        with self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection, (places := Places())
            if places:
                _put_records(connection, [change_at(places)])
            connection.execute("COMMIT")

    @contextmanager
    def snapshot(self) -> Iterator[Store]:
        with self._connection() as connection:
            connection.execute("BEGIN")
            # The moment is that of the first read.
            connection.execute("SELECT 1 FROM records LIMIT 1").fetchall()
            frozen = copy(self)
            frozen._held = connection
            yield frozen

    def _rows(self, sql: str, *parameters: object) -> Iterator[Any]:
        with self._connection() as connection:
            yield from connection.execute(sql, parameters)

    @contextmanager
    def _decoding(self, kind: type[R]) -> Iterator[msgspec.json.Decoder[R]]:
        try:
            yield msgspec.json.Decoder(kind)
        except msgspec.DecodeError as error:
            raise self._fault(error) from error

    def _records(self, kind: type[R], sql: str, *parameters: object) -> Iterator[R]:
        with self._decoding(kind) as decoder:
            for (body,) in self._rows(sql, *parameters):
                yield decoder.decode(body)

    def _few_records(self, kind: type[R], sql: str, *parameters: object) -> list[R]:
        """As one row. Each row gives up the GIL, and beside a busy thread it is slow to get back."""
        joined = f"SELECT CAST(group_concat(body, char(10)) AS BLOB) FROM ({sql})"
        [(lines,)] = self._rows(joined, *parameters)
        with self._decoding(kind) as decoder:
            return decoder.decode_lines(lines or b"")

    def write(self, put: Sequence[Record], delete: Sequence[Record] = ()) -> None:
        if not put and not delete:
            return
        with self._writing() as (connection, places):
            if mentions := [record for record in put if isinstance(record, Mention)]:
                places += _put_mentions(connection, mentions)
            _put_records(connection, (record for record in put if not isinstance(record, Mention)))
            places += _bury(connection, [record.key for record in delete if isinstance(record, Mention)])
            connection.executemany(
                "DELETE FROM records WHERE collection = ? AND key = ?",
                [(record.collection, record.key) for record in delete if not isinstance(record, Mention)],
            )

    def set_aside(self, mentions: Sequence[Mention]) -> None:
        with self._writing() as (connection, places):
            connection.execute(_MARK_UNTIDY)
            known = _revisions(connection, [mention.key for mention in mentions])
            places += _remove_mentions(
                connection, [m.key for m in mentions if known.get(m.key) == m.revision]
            )

    def bury(self, mention_keys: Collection[str]) -> None:
        with self._writing() as (connection, places):
            places += _bury(connection, mention_keys)

    def tombstones(self) -> Iterator[str]:
        return (key for (key,) in self._rows("SELECT key FROM tombstones"))

    @staticmethod
    def _table_of(kind: type[Record]) -> str:
        """The start of a clause that selects the rows of a kind."""
        return "mentions WHERE 1" if kind is Mention else f"records WHERE collection = '{kind.collection}'"

    def get(self, kind: type[R], keys: Collection[str]) -> dict[str, R]:
        sql = f"SELECT body FROM {self._table_of(kind)} AND key {IN_LIST}"
        # Roll-ups are large, and fresh memory for many at once costs more than the queries do.
        size, listed = _ROLLUPS_READ_AT_ONCE if issubclass(kind, Derived) else _MOST_READ_AT_ONCE, list(keys)
        batches = (as_list(listed[start : start + size]) for start in range(0, len(listed), size))
        return {record.key: record for batch in batches for record in self._few_records(kind, sql, batch)}

    def scan(self, kind: type[R], groups: Collection[str] | None = None) -> Iterator[R]:
        if groups is None:
            return self._records(kind, f"SELECT body FROM {self._table_of(kind)} ORDER BY time_ms, key")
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
        return self._few_records(kind, text, *parameters)

    def written_by(self, kind: type[R], people: Collection[str]) -> Iterator[R]:
        return self._among(kind, "writer", people)

    def _among(self, kind: type[R], column: str, values: Collection[str]) -> Iterator[R]:
        # The plus keeps SQLite from walking the whole collection in time order.
        sql = f"SELECT body FROM {self._table_of(kind)} AND {column} {IN_LIST} ORDER BY +time_ms, key"
        return self._records(kind, sql, as_list(values))

    def expire(self, kind: type[Record], before_ms: int) -> None:
        with self._writing() as (connection, _):
            brands = self.brands() if kind is Mention else []
            sql = f"DELETE FROM {self._table_of(kind)} AND time_ms < ?"
            if (count := connection.execute(sql, (before_ms,)).rowcount) and brands:
                _put_records(connection, [expiry(brands, before_ms, count)])
                connection.execute(_MARK_UNTIDY)

    def revisions(self, mention_keys: Collection[str]) -> dict[str, int]:
        with self._connection() as connection:
            return _revisions(connection, mention_keys)

    def mentions(self, query: MentionQuery) -> Iterator[Mention]:
        last = queries.last_wanted(query)
        last_id = last and max((id_ for (id_,) in self._rows(last.text, *last.parameters)), default=None)
        by_reach = query.order == "reach" and query.queue is not None and not query.terms
        text, parameters = queries.bodies(query, last_id, by_reach and self.count(query) > MOST_SORTED)
        if query.limit is not None and query.limit <= _MOST_READ_AT_ONCE:
            return iter(self._few_records(Mention, text, *parameters))
        return self._records(Mention, text, *parameters)

    def count(self, query: MentionQuery) -> int:
        return sum(count for text, given in queries.counts(query) for (count,) in self._rows(text, *given))

    def brands(self) -> list[str]:
        # From each name to the next, where DISTINCT would read every row.
        sql = """
            WITH RECURSIVE names (name) AS (
                SELECT min(brand) FROM mentions
                UNION ALL
                SELECT (SELECT min(brand) FROM mentions WHERE brand > name) FROM names WHERE name NOTNULL
            ) SELECT name FROM names WHERE name NOTNULL"""
        return [brand for (brand,) in self._rows(sql)]

    def hours(self, brand: str, since_ms: int | None = None, until_ms: int | None = None) -> list[Hour]:
        sql = (
            "SELECT start_ms, label, mentions, checksum FROM hours "
            "WHERE brand = ? AND start_ms >= ? AND start_ms < ? AND mentions ORDER BY start_ms"
        )
        bounds = EARLIEST_MS if since_ms is None else since_ms, LATEST_MS if until_ms is None else until_ms
        return hours_from(self._rows(sql, brand, *bounds))

    def tidy(self) -> None:
        with self._connection() as connection:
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
        with self._connection() as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()
