"""The steps of a write, each inside a transaction that the caller holds."""

import sqlite3
from collections.abc import Sequence

import msgspec

from goodword.domain.mentions import Mention, Tombstone
from goodword.domain.records import Record
from goodword.store.fields import COLUMNS, indexed
from goodword.store.records import by_kind
from goodword.store.sqlite.queries import IDS_A_SECOND, as_list, first_id, grouped, in_list

_NEXT_ID = f"(SELECT coalesce(max(id) + 1, ?1) FROM mentions WHERE id >= ?1 AND id < ?1 + {IDS_A_SECOND})"
_BY_KEY = f"key {in_list('?1')}"


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _add_to_sums(connection: sqlite3.Connection, where: str, parameter: object, sign: int) -> None:
    for name, field in COLUMNS.items():
        for width_ms in field.summed_ms:
            shown = f"mentions WHERE +excluded = 0 AND {where}"
            found = grouped(shown, ["brand", name], ["checksum"], width_ms)
            connection.execute(
                f"WITH found (brand, value, start_ms, n, total) AS ({found}) INSERT INTO sums "
                f"SELECT '{name}', {width_ms}, brand, value, start_ms, {sign} * n, {sign} * total FROM found "
                "WHERE TRUE ON CONFLICT DO UPDATE "
                "SET mentions = mentions + excluded.mentions, checksum = checksum + excluded.checksum",
                [parameter],
            )


def remove_mentions(
    connection: sqlite3.Connection, where: str, parameter: object, for_good: bool = True
) -> None:
    """Delete mentions, with their share of the sums and of the text index."""
    if connection.execute(f"SELECT 1 FROM mentions WHERE {where} LIMIT 1", [parameter]).fetchall():
        _add_to_sums(connection, where, parameter, -1)
        connection.execute("DELETE FROM sums WHERE mentions = 0")
        unindex = "INSERT INTO search (search, rowid, terms) SELECT 'delete', id, terms FROM mentions"
        connection.execute(f"{unindex} WHERE {where} ORDER BY +id", [parameter])
        connection.execute(f"DELETE FROM mentions WHERE {where}", [parameter])
        if for_good:
            connection.execute("INSERT INTO untidy VALUES (NULL)")


def _mention_row(mention: Mention) -> tuple[object, ...]:
    columns, terms = indexed(mention)
    values = (_json(value) if type(value) is list else value for value in columns.values())
    return first_id(mention.time_ms), mention.excluded, mention.revision, *values, _json(mention), terms


def _put_mentions(connection: sqlite3.Connection, mentions: Sequence[Mention]) -> None:
    sql = f"SELECT key, revision FROM mentions WHERE {_BY_KEY}"
    # No revision can pass that of a tombstone, which is infinite.
    sql += f" UNION ALL SELECT key, 1e999 FROM tombstones WHERE {_BY_KEY}"
    known, latest = dict(connection.execute(sql, [as_list(each.key for each in mentions)])), {}
    for mention in mentions:
        if mention.revision > known.get(mention.key, -1):
            known[mention.key], latest[mention.key] = mention.revision, mention
    remove_mentions(connection, _BY_KEY, keys := as_list(latest), for_good=False)
    insert = f"INSERT INTO mentions VALUES ({_NEXT_ID}{', ?' * (len(COLUMNS) + 4)})"
    connection.executemany(insert, list(map(_mention_row, latest.values())))
    # Once a write and not by a trigger, since the text index flushes at the end of each statement.
    index = "INSERT INTO search (rowid, terms) SELECT id, terms FROM mentions"
    connection.execute(f"{index} WHERE {_BY_KEY} ORDER BY +id", [keys])
    _add_to_sums(connection, _BY_KEY, keys, 1)


def put(connection: sqlite3.Connection, records: Sequence[Record]) -> None:
    for kind, own in by_kind(records).items():
        if kind is Mention:
            _put_mentions(connection, own)
            continue
        rows = [
            (each.key, each.time_ms, *(getattr(each, name) for name in kind.indexed), _json(each))
            for each in own
        ]
        connection.executemany(
            f"REPLACE INTO {kind.collection} VALUES (?, ?{', ?' * len(kind.indexed)}, ?)", rows
        )
        if kind is Tombstone:
            remove_mentions(connection, _BY_KEY, as_list(each.key for each in own))


def delete(connection: sqlite3.Connection, records: Sequence[Record]) -> None:
    for kind, own in by_kind(records).items():
        if kind is Mention:
            put(connection, [Tombstone(key=each.key) for each in own])
        else:
            connection.execute(
                f"DELETE FROM {kind.collection} WHERE {_BY_KEY}", [as_list(each.key for each in own)]
            )
