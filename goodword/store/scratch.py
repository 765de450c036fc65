"""Room on disk to sort and group in, so that the size of an input is not limited by memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from goodword.domain.errors import GoodwordError


@contextmanager
def scratch_database(schema: str) -> Iterator[sqlite3.Connection]:
    try:
        # An empty name makes a private database that is deleted even if the process is killed.
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.executescript(schema)
            yield database
    except sqlite3.OperationalError as error:
        raise GoodwordError(
            f"can't write a temporary file ({error}): set TMPDIR to a folder with more room"
        ) from error
