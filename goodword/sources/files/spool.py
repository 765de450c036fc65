"""A temporary store of posts on disk, so that a file of any size can be read back in another order."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from goodword.domain.errors import GoodwordError
from goodword.domain.posts import Post
from goodword.domain.sources import DeadLetter
from goodword.sources.batch import Input
from goodword.store.scratch import scratch_database

_SCHEMA = "CREATE TABLE posts (time_ms, key, address, body); CREATE TABLE dead_letters (body)"
_decode_post = msgspec.msgpack.Decoder(Post).decode
_decode_dead_letter = msgspec.msgpack.Decoder(DeadLetter).decode


class Spool:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.rows = self.posts = self.skipped = 0

    def add(self, name: str, rows: Iterable[Input]) -> None:
        """Store a source's rows. Raises GoodwordError if it has no posts, or more bad rows than posts."""
        accepted, rejected, first_rejected = 0, 0, None
        for row in rows:
            self.rows += 1
            if row is None:
                self.skipped += 1
                continue
            body = msgspec.msgpack.encode(row)
            if isinstance(row, Post):
                accepted, self.posts = accepted + 1, self.posts + (not row.deleted)
                self._database.execute(
                    "INSERT INTO posts VALUES (?, ?, ?, ?)", (row.time_ms, row.key, row.address, body)
                )
            else:
                rejected, first_rejected = rejected + 1, first_rejected or row
                self._database.execute("INSERT INTO dead_letters VALUES (?)", (body,))
        # A few bad rows in a tiny file are no sign that the whole of it is misread.
        if first_rejected and (not accepted or rejected > max(accepted, 10)):
            raise GoodwordError(
                f"{name}{'' if accepted else ' holds no posts'}: "
                f"{rejected:,} of {accepted + rejected:,} rows can't be read; "
                f"line {first_rejected.position}: {first_rejected.reason}"
            )
        if not accepted:
            raise GoodwordError(f"{name} holds no posts")

    def dead_letters(self) -> Iterator[DeadLetter]:
        return (
            _decode_dead_letter(body) for (body,) in self._database.execute("SELECT body FROM dead_letters")
        )

    def in_input_order(self) -> Iterator[Post]:
        return (post for post in self._posts("ORDER BY rowid") if not post.deleted)

    def in_time_order(self) -> Iterator[Post]:
        return self._posts("ORDER BY time_ms, key, rowid")

    def at(self, address: str) -> Post | None:
        self._database.execute("CREATE INDEX IF NOT EXISTS by_address ON posts (address)")
        return next((post for post in self._posts("WHERE address = ?", address) if not post.deleted), None)

    def _posts(self, clause: str, *parameters: object) -> Iterator[Post]:
        rows = self._database.execute(f"SELECT body FROM posts {clause}", parameters)
        return (_decode_post(body) for (body,) in rows)


@contextmanager
def open_spool() -> Iterator[Spool]:
    with scratch_database(_SCHEMA) as database:
        yield Spool(database)
