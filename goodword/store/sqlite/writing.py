"""The steps of a write, each inside a transaction that the caller holds."""

import sqlite3
from collections.abc import Collection, Iterable, Sequence

import msgspec

from goodword.domain.mentions import Mention
from goodword.domain.records import Record
from goodword.store.base import ERASED
from goodword.store.sqlite.queries import IDS_A_SECOND, IN_LIST, as_list, first_id
from goodword.store.terms import queue_of, reach_of, terms_of

MARK_UNTIDY = "INSERT INTO untidy VALUES (NULL)"
_NEXT_ID = f"(SELECT coalesce(max(id) + 1, ?1) FROM mentions WHERE id >= ?1 AND id < ?1 + {IDS_A_SECOND})"

Places = list[tuple[str, int]]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def revisions(connection: sqlite3.Connection, keys: Collection[str]) -> dict[str, int]:
    sql = (
        f"SELECT key, revision FROM mentions WHERE key {IN_LIST} "
        f"UNION ALL SELECT key, {ERASED} FROM tombstones WHERE key {IN_LIST}"
    )
    return dict(connection.execute(sql, [as_list(keys)] * 2))


def put_records(connection: sqlite3.Connection, records: Iterable[Record]) -> None:
    rows = [(r.collection, r.key, r.time_ms, r.group, r.writer, r.unresolved, _json(r)) for r in records]
    connection.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def remove_mentions(connection: sqlite3.Connection, keys: Collection[str]) -> Places:
    sql = f"DELETE FROM mentions WHERE key {IN_LIST} RETURNING brand, time_ms"
    return connection.execute(sql, [as_list(keys)]).fetchall() if keys else []


def bury(connection: sqlite3.Connection, keys: Collection[str]) -> Places:
    connection.executemany("INSERT OR IGNORE INTO tombstones VALUES (?)", [(key,) for key in keys])
    if places := remove_mentions(connection, keys):
        connection.execute(MARK_UNTIDY)
    return places


def _mention_row(m: Mention) -> tuple[object, ...]:
    searched = (m.time_ms, m.brand, m.post.person, m.label, m.revision, m.mark, queue_of(m), reach_of(m))
    return (first_id(m.time_ms), m.key, *searched, _json(m), terms_of(m))


def put_mentions(connection: sqlite3.Connection, mentions: Sequence[Mention]) -> Places:
    known = revisions(connection, [mention.key for mention in mentions])
    stored, latest = set(known), {}
    for mention in mentions:
        if mention.revision > known.get(mention.key, -1):
            known[mention.key], latest[mention.key] = mention.revision, mention
    replaced = remove_mentions(connection, stored & latest.keys())
    connection.executemany(
        f"INSERT INTO mentions VALUES ({_NEXT_ID}{', ?' * 11})", list(map(_mention_row, latest.values()))
    )
    connection.execute(
        f"INSERT INTO search (rowid, terms) SELECT id, terms FROM mentions WHERE key {IN_LIST} ORDER BY +id",
        [as_list(latest)],
    )
    return replaced + [(mention.brand, mention.time_ms) for mention in latest.values()]
