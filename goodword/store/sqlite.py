"""The store of one machine: a SQLite file in the data directory."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import msgspec
from filelock import FileLock

from goodword.errors import GoodwordError, UnavailableError
from goodword.records import Mention, Record
from goodword.scores.image import Hour
from goodword.store.base import ERASED, MentionQuery, R, Store, hours_from

SCHEMA_VERSION = 1
_FILE_NAME = "goodword.sqlite"
# Takes a `_list`, and undoes its escapes.
_IN_LIST = "IN (SELECT replace(replace(value, char(1, 3), char(0)), char(1, 2), char(1)) FROM json_each(?))"
_ORDERS = {
    "oldest": "time_ms, key",
    "newest": "time_ms DESC, key DESC",
    "person": "brand, person, time_ms, key",
}


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _list(values: Collection[str]) -> str:
    """Any number of values as one parameter. NUL is escaped, since `json_each` would end a value there."""
    return _json([value.replace("\1", "\1\2").replace("\0", "\1\3") for value in values])


class SqliteStore(Store):
    def __init__(self, folder: Path, create: bool = True) -> None:
        self._path = folder / _FILE_NAME
        self._idle: SimpleQueue[sqlite3.Connection] = SimpleQueue()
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
            busy = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
            raise (UnavailableError if busy else GoodwordError)(f"can't use {self._path}: {error}") from error

    def _rows(self, sql: str, *parameters: object) -> Iterator[Any]:
        with self._connection() as connection:
            yield from connection.execute(sql, parameters)

    def _records(self, kind: type[R], sql: str, *parameters: object) -> Iterator[R]:
        return (msgspec.json.decode(body, type=kind) for (body,) in self._rows(sql, *parameters))

    def write(self, put: Sequence[Record], delete: Sequence[Record] = ()) -> None:
        if not put and not delete:
            return
        with self._connection() as connection:
            execute = connection.execute
            execute("BEGIN IMMEDIATE")
            for record in put:
                if isinstance(record, Mention):
                    execute(
                        "DELETE FROM mentions WHERE key = ? AND revision < ?", (record.key, record.revision)
                    )
                    execute(
                        "INSERT INTO mentions SELECT ?, ?, ?, ?, ?, ?, ?, ? "
                        "WHERE NOT EXISTS (SELECT 1 FROM tombstones WHERE key = ?) ON CONFLICT DO NOTHING",
                        (record.key, record.time_ms, record.brand, record.post.person, record.label,
                         record.revision, record.mark, _json(record), record.key),
                    )  # fmt: skip
                else:
                    execute(
                        "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?)",
                        (record.collection, record.key, record.time_ms, record.group, _json(record)),
                    )
            for record in delete:
                if isinstance(record, Mention):
                    execute("DELETE FROM mentions WHERE key = ?", (record.key,))
                    execute("INSERT OR IGNORE INTO tombstones VALUES (?)", (record.key,))
                else:
                    execute(
                        "DELETE FROM records WHERE collection = ? AND key = ?",
                        (record.collection, record.key),
                    )
            execute("COMMIT")

    @staticmethod
    def _table_of(kind: type[Record]) -> str:
        """The start of a clause that selects the rows of a kind."""
        return "mentions WHERE 1" if kind is Mention else f"records WHERE collection = '{kind.collection}'"

    def get(self, kind: type[R], keys: Collection[str]) -> dict[str, R]:
        sql = f"SELECT body FROM {self._table_of(kind)} AND key {_IN_LIST}"
        return {record.key: record for record in self._records(kind, sql, _list(keys))}

    def scan(self, kind: type[R], groups: Collection[str] | None = None) -> Iterator[R]:
        sql = f"SELECT body FROM {self._table_of(kind)}"
        if groups is None:
            return self._records(kind, f"{sql} ORDER BY time_ms, key")
        # The plus keeps SQLite from walking the whole collection in time order.
        return self._records(kind, f"{sql} AND grouped_by {_IN_LIST} ORDER BY +time_ms, key", _list(groups))

    def expire(self, kind: type[Record], before_ms: int) -> None:
        with self._connection() as connection:
            connection.execute(f"DELETE FROM {self._table_of(kind)} AND time_ms < ?", (before_ms,))

    def revisions(self, mention_keys: Collection[str]) -> dict[str, int]:
        keys = _list(mention_keys)
        sql = (
            f"SELECT key, revision FROM mentions WHERE key {_IN_LIST} "
            f"UNION ALL SELECT key, {ERASED} FROM tombstones WHERE key {_IN_LIST}"
        )
        return dict(self._rows(sql, keys, keys))

    def mentions(self, query: MentionQuery) -> Iterator[Mention]:
        conditions = {
            "brand = ?": query.brand,
            "person = ?": query.person,
            f"person {_IN_LIST}": None if query.people is None else _list(query.people),
            "label = ?": query.label,
            "time_ms >= ?": query.since_ms,
            "time_ms < ?": query.until_ms,
        }
        given = {condition: value for condition, value in conditions.items() if value is not None}
        where = " AND ".join(given) or "1"
        sql = f"SELECT body FROM mentions WHERE {where} ORDER BY {_ORDERS[query.order]} LIMIT ?"
        return self._records(Mention, sql, *given.values(), -1 if query.limit is None else query.limit)

    def brands(self) -> list[str]:
        return [
            brand for (brand,) in self._rows("SELECT DISTINCT brand FROM hours WHERE mentions ORDER BY brand")
        ]

    def hours(self, brand: str) -> list[Hour]:
        columns = "start_ms, label, mentions, checksum"
        sql = f"SELECT {columns} FROM hours WHERE brand = ? AND mentions ORDER BY start_ms"
        return hours_from(self._rows(sql, brand))

    def purge(self) -> None:
        with self._connection() as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()
