"""The file: its version, its connections, and its faults in words that a user can act on."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Self

import msgspec
from filelock import FileLock

from goodword.domain.errors import GoodwordError, UnavailableError
from goodword.store.base import R

SCHEMA_VERSION = 1
_FILE_NAME = "goodword.sqlite"


class Database:
    def __init__(self, folder: Path, create: bool) -> None:
        self._path = folder / _FILE_NAME
        self._idle: SimpleQueue[sqlite3.Connection] = SimpleQueue()
        self._held: sqlite3.Connection | None = None
        if not create and not self._path.exists():
            raise GoodwordError(f"nothing is stored in {folder}: run `goodword watch` first, or pass --data")
        # Posts are personal data, so other users of the machine are kept out.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Two processes may start together, and a change of journal mode waits for no lock of SQLite's.
        with FileLock(folder / "schema.lock"), self.connection() as connection:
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
    def connection(self) -> Iterator[sqlite3.Connection]:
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

    def rows(self, sql: str, *parameters: object) -> Iterator[Any]:
        with self.connection() as connection:
            yield from connection.execute(sql, parameters)

    @contextmanager
    def _decoding(self, kind: type[R]) -> Iterator[msgspec.json.Decoder[R]]:
        try:
            yield msgspec.json.Decoder(kind)
        except msgspec.DecodeError as error:
            raise self._fault(error) from error

    def records(self, kind: type[R], sql: str, *parameters: object) -> Iterator[R]:
        with self._decoding(kind) as decoder:
            for (body,) in self.rows(sql, *parameters):
                yield decoder.decode(body)

    def few_records(self, kind: type[R], sql: str, *parameters: object) -> list[R]:
        """As one row. Each row gives up the GIL, and beside a busy thread it is slow to get back."""
        joined = f"SELECT CAST(group_concat(body, char(10)) AS BLOB) FROM ({sql})"
        [(lines,)] = self.rows(joined, *parameters)
        with self._decoding(kind) as decoder:
            return decoder.decode_lines(lines or b"")

    @contextmanager
    def frozen(self) -> Iterator[Self]:
        """For one thread to read from. It shows one moment throughout."""
        with self.connection() as connection:
            connection.execute("BEGIN")
            # The moment is that of the first read.
            connection.execute("SELECT 1 FROM records LIMIT 1").fetchall()
            frozen = copy(self)
            frozen._held = connection
            yield frozen

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()
