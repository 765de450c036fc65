"""Making a new file, and upgrading an older one.

The old tables are renamed, and their records are copied to new ones a batch at a time. Each step is one
transaction, so a migration that is killed carries on with the mentions that are left, and redoes the rest.
"""

import math
import sqlite3
from collections.abc import Iterator

import msgspec
from filelock import FileLock

from goodword.domain.records import Json, Record
from goodword.store.locks import MONITOR_LOCK, lock_folder
from goodword.store.migrations import VERSION, check_version, progress, upgrade_from
from goodword.store.sqlite import writing
from goodword.store.sqlite.database import Database
from goodword.store.sqlite.schema import create_tables

_RECORDS_A_STEP = 5000
# Version 1 had one table for all but these two, and no body for a tombstone.
_VERSION_1 = {
    "mentions": "'mentions', body",
    "tombstones": "'tombstones', json_object('key', key)",
    "records": "collection, body",
}


def _start(connection: sqlite3.Connection, kinds: dict[str, type[Record]], version: int) -> None:
    objects = (
        "SELECT type, name FROM sqlite_schema WHERE sql NOT NULL AND name NOT LIKE 'search\\_%' ESCAPE '\\'"
    )
    for type_, name in connection.execute(f"{objects} ORDER BY type = 'table'").fetchall():
        if type_ == "table" and name not in ("search", "untidy", "hours", "sums"):
            connection.execute(f"ALTER TABLE {name} RENAME TO old_{version}_{name}")
        else:
            connection.execute(f"DROP {type_} {name}")
    create_tables(connection, kinds.values())
    connection.execute(f"PRAGMA user_version = {VERSION}")


def _move(file: Database, kinds: dict[str, type[Record]], version: int, names: list[str]) -> None:
    tables = {
        f"old_{version}_{name}": _VERSION_1[name] if version == 1 else f"'{name}', body" for name in names
    }

    def read(collection: str) -> Iterator[Json]:
        for table, columns in tables.items():
            sql = f"WITH old (collection, body) AS (SELECT {columns} FROM {table}) SELECT body FROM old"
            yield from (
                msgspec.json.decode(body)
                for (body,) in file.rows(f"{sql} WHERE collection = ?", [collection])
            )

    upgrade = upgrade_from(version, read)
    total = sum(count for table in tables for (count,) in file.rows(f"SELECT count(*) FROM {table}"))
    with progress(file.path, total) as advance:
        for table, columns in tables.items():
            row_id, last = ("key", "") if table == "old_1_tombstones" else ("rowid", -math.inf)
            page = f"SELECT {row_id}, {columns} FROM {table} WHERE {row_id} > ? ORDER BY {row_id} LIMIT ?"
            while rows := list(file.rows(page, [last, _RECORDS_A_STEP])):
                last = rows[-1][0]
                with file.transaction() as connection:
                    new = filter(None, (upgrade(name, msgspec.json.decode(body)) for _, name, body in rows))
                    records = [msgspec.convert(body, kinds[name], str_keys=True) for name, body in new]
                    writing.put(connection, records)
                    # The others stay to the end, since one that is not yet copied may be joined with them.
                    if table.endswith("_mentions"):
                        connection.execute(f"DELETE FROM {table} WHERE rowid <= ?", [last])
                advance(len(rows))
    with file.transaction() as connection:
        for table in tables:
            connection.execute(f"DROP TABLE {table}")


def migrate(file: Database, kinds: dict[str, type[Record]]) -> None:
    folder = file.path.parent
    # Two processes may start together, and a change of journal mode waits for no lock of SQLite's.
    with FileLock(folder / "schema.lock"):
        [(version,)] = file.rows("PRAGMA user_version")
        check_version(version, file.path)
        if version < VERSION:
            list(file.rows("PRAGMA journal_mode = WAL"))
            complaint = f"an older Goodword is using {folder}: stop it, so that the store can be upgraded"
            with lock_folder(folder, MONITOR_LOCK, complaint), file.transaction() as connection:
                _start(connection, kinds, version)
        # The mentions go first, so that a copy in another record is taken only for one that is absent.
        old = "SELECT name FROM sqlite_schema WHERE name GLOB 'old_*' ORDER BY name NOT GLOB '*_mentions'"
        if tables := [name.split("_", 2) for (name,) in file.rows(old)]:
            _move(file, kinds, int(tables[0][1]), [name for *_, name in tables])
