"""Loading the samples of each format, and checking that a store holds all of one."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec

from goodword.domain.mentions import Mention, Tombstone
from goodword.store.migrations import VERSION
from tests.kinds import all_kinds

FOLDER = Path(__file__).parent
VERSIONS = range(1, VERSION + 1)
# Of format 1: roll-ups and leases, which are made afresh.
_DROPPED = {"changes", "claims", "ledgers", "sheets", "summaries", "summarised", "turns", "weeks"}


def lines(version, name):
    return list(map(json.loads, (FOLDER / str(version) / name).read_bytes().splitlines()))


def _records(connection, version):
    if version == 1:
        selects = [
            "SELECT collection, body FROM records",
            "SELECT 'mentions', body FROM mentions",
            "SELECT 'tombstones', json_object('key', key) FROM tombstones",
        ]
    else:
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_schema")}
        selects = [f"SELECT '{name}', body FROM {name}" for name in sorted(tables & all_kinds().keys())]
    return [(name, json.loads(body)) for name, body in connection.execute(" UNION ALL ".join(selects))]


def load_store(path, version=1, more_sql=""):
    """Make a sample's SQLite file, and give each record's collection and body."""
    sql = (FOLDER / str(version) / "store.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"BEGIN; {sql} {more_sql} COMMIT")
        if path != ":memory:":
            connection.execute("PRAGMA journal_mode = WAL")
        return _records(connection, version)


def latest_records():
    """At least one record of every kind."""
    kinds = all_kinds()
    return [
        msgspec.convert(body, kinds[name], str_keys=True) for name, body in load_store(":memory:", VERSION)
    ]


def load_indices(client, prefix, version=1, only=None):
    """Make a sample's templates and indices, and give each record's collection and body."""
    records = []
    for each in lines(version, "indices.jsonl"):
        if only and each["collection"] not in only:
            continue
        name, operations = f"{prefix}-{each['collection']}", []
        client.indices.put_index_template(
            name=name, index_patterns=[name], priority=each["priority"], template=each["template"]
        )
        for document in each["documents"]:
            action = {"_id": document["_id"], "version": document["_version"], "version_type": "external"}
            operations += [{"index": action}, source := document["_source"]]
            tombstone = "tombstones", {"key": source["key"]}
            records.append(
                tombstone if "erased" in source else (each["collection"], json.loads(source["record"]))
            )
        if operations:
            assert not client.bulk(index=name, operations=operations)["errors"]
        else:
            client.indices.create(index=name)
    return records


def holds_all_of(old, new):
    """Fields may have been added since, but none may be lost or changed."""
    if isinstance(old, dict):
        return all(name in new and holds_all_of(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) <= len(new) and all(map(holds_all_of, old, new))
    return old == new


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def leaves(value):
    """The values in some JSON, in order and without their names."""
    if isinstance(value, dict | list):
        return [
            leaf for each in (value.values() if isinstance(value, dict) else value) for leaf in leaves(each)
        ]
    return [value]


def renamed(collection, old):
    """A body under today's names. It is written apart from the migration, so that each checks the other."""
    if not isinstance(old, dict):
        return [renamed("", each) for each in old] if isinstance(old, list) else old
    new = {name: renamed("", value) for name, value in old.items()}
    group = new.pop("group", None)
    if group and (name := {"forecasts": "brand", "lookups": "name", "receipts": "thread"}.get(collection)):
        new[name] = group
    for before, now, convert in (
        ("versions", "version", max),
        ("ticks", "watermarks", list),
        ("person", "account", str),
        ("hour", "counts", lambda hour: hour[1:5]),
    ):
        if before in new:
            new[now] = convert(new.pop(before))
    new.pop("corrected", None)
    return new


def assert_whole(old, store):
    """Check that a store holds all that some records of any format held."""
    for collection, body in old:
        key = body["key"]
        if collection == "corrections":
            mention = store.get(Mention, [key])[key]
            assert (mention.correction, mention.corrected_ms) == (body["verdict"], body["updated_ms"])
            assert holds_all_of(body["mention"]["post"], as_json(mention.post))
            assert as_json(mention.model_toward) == body["mention"]["toward"]
        elif collection == "answers" and body["premise"]:
            assert store.premises.one(body["premise"])
        elif collection == "answers":
            mention = store.get(Mention, [key])[key]
            assert (mention.handled, mention.handled_ms) == (body["handled"], body["updated_ms"])
        elif collection not in _DROPPED:
            wanted, found = renamed(collection, body), as_json(store.get(store.kinds[collection], [key])[key])
            if collection == "watches":
                assert leaves(json.loads(wanted.pop("state"))) == leaves(json.loads(found["state"]))
            assert holds_all_of(wanted, found), collection
    keys = {body["key"] for collection, body in old if collection in ("mentions", "corrections")}
    assert {each.key for each in store.mentions(with_excluded=True)} == keys


def everything(store):
    """All that a store holds, found by searching."""
    others = (store.scan(kind) for kind in store.kinds.values() if kind not in (Mention, Tombstone))
    tombstones = sorted(each.key for each in store.scan(Tombstone))
    return [*store.mentions(with_excluded=True), *tombstones, *(each for own in others for each in own)]
