"""The file: its connections, and its faults in words that a user can act on."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Self

import msgspec

from goodword.domain.errors import GoodwordError, UnavailableError
from goodword.domain.records import R

Parameters = Sequence[object] | Mapping[str, object]


class Database:
    def __init__(self, folder: Path, create: bool) -> None:
        self.path = folder / "goodword.sqlite"
        self._idle: SimpleQueue[sqlite3.Connection] = SimpleQueue()
        self._held: sqlite3.Connection | None = None
        if not create and not self.path.exists():
            raise GoodwordError(f"nothing is stored in {folder}: run `goodword watch` first, or pass --data")
        # Posts are personal data, so other users of the machine are kept out.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
        return connection

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """Lend a connection that nothing else is using, so that a half-read query holds up no other call."""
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
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            raise self._fault(error) from error

    def _fault(self, error: Exception) -> GoodwordError:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            return GoodwordError(
                f"the disk of {self.path.parent} is full or failing: "
                "free some space, and run the same command again"
            )
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or isinstance(error, msgspec.DecodeError):
            return GoodwordError(
                f"{self.path} is damaged, and was left as it is: `goodword restore BACKUP --data NEW_DIR`"
            )
        kind = UnavailableError if name.startswith("SQLITE_BUSY") else GoodwordError
        return kind(f"can't use {self.path}: {error}")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    def rows(self, sql: str, parameters: Parameters = ()) -> Iterator[Any]:
        with self.connection() as connection:
            yield from connection.execute(sql, parameters)

    def records(self, kind: type[R], sql: str, parameters: Parameters = ()) -> Iterator[R]:
        decoder = msgspec.json.Decoder(kind)
        with self.connection() as connection:
            yield from (decoder.decode(body) for (body,) in connection.execute(sql, parameters))

    def few_records(self, kind: type[R], sql: str, parameters: Parameters = ()) -> list[R]:
        """Read records as one row. Each row gives up the GIL, which a busy thread is slow to give back."""
        with self.connection() as connection:
            joined = f"SELECT CAST(group_concat(body, char(10)) AS BLOB) FROM ({sql})"
            [(lines,)] = connection.execute(joined, parameters)
            return msgspec.json.Decoder(kind).decode_lines(lines or b"")

    @contextmanager
    def frozen(self) -> Iterator[Self]:
        """Give a copy for one thread to read from, which shows one moment throughout."""
        with self.connection() as connection:
            connection.execute("BEGIN")
            # The moment is that of the first read.
            connection.execute("SELECT 1 FROM mentions LIMIT 1").fetchall()
            frozen = copy(self)
            frozen._held = connection
            yield frozen

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()
