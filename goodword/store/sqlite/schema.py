"""The tables: one for each kind of record, and the mention index."""

import sqlite3
from collections.abc import Iterable

from goodword.domain.mentions import Mention
from goodword.domain.records import Record
from goodword.store.fields import COLUMNS

# Those that the formulas read of every post come first, where they are quickest to reach.
_COVERED = ["brand", "time_ms", "key", *(name for name in COLUMNS if name not in ("brand", "time_ms", "key"))]
_MENTION_INDEX = [
    # `id` is in the order of time: see queries.py. The text index needs `terms` again to delete a row.
    f"CREATE TABLE mentions (id INTEGER PRIMARY KEY, excluded, revision, {', '.join(COLUMNS)}, body, terms)",
    "CREATE UNIQUE INDEX mentions_by_key ON mentions (key)",
    "CREATE INDEX mentions_by_time ON mentions (time_ms, key)",
    # It has every column, so that a brand's period is one narrow run of rows.
    f"CREATE INDEX mentions_by_brand ON mentions (excluded, {', '.join(_COVERED)})",
    "CREATE INDEX mentions_by_reach ON mentions (queue, reach, time_ms, key, brand) WHERE queue IS NOT NULL",
    """CREATE VIRTUAL TABLE search USING fts5(
        terms, content = '', columnsize = 0, detail = none, tokenize = "ascii tokenchars '_'")""",
    # A row for each removal whose words the text index may still hold.
    "CREATE TABLE untidy (flag INTEGER PRIMARY KEY)",
    """CREATE TABLE sums (
        field, width_ms, brand, value, start_ms, mentions, checksum,
        PRIMARY KEY (field, width_ms, brand, value, start_ms)) WITHOUT ROWID""",
    "CREATE INDEX sums_emptied ON sums (mentions) WHERE mentions = 0",
]


def create_tables(connection: sqlite3.Connection, kinds: Iterable[type[Record]]) -> None:
    statements = list(_MENTION_INDEX)
    for kind in set(kinds) - {Mention}:
        table, columns = kind.collection, ", ".join(("key PRIMARY KEY", "time_ms", *kind.indexed, "body"))
        statements += [
            f"CREATE TABLE {table} ({columns})",
            f"CREATE INDEX {table}_by_time ON {table} (time_ms, key)",
            *(f"CREATE INDEX {table}_by_{name} ON {table} ({name})" for name in kind.indexed),
        ]
    for statement in statements:
        connection.execute(statement)
