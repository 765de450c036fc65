"""What an earlier Goodword wrote must open whole. `make.py` wrote the samples."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from goodword.analytics.rollups.upkeep import settle
from goodword.cli.monitor import Monitor
from goodword.config import checked_config
from goodword.domain.alerts import DetectorState
from goodword.domain.errors import BadRowError
from goodword.domain.mentions import Mention, mention_key
from goodword.domain.posts import Post
from goodword.domain.times import DAY_MS
from goodword.exports.rows import export_rows
from goodword.pipeline.commands import Amend, apply
from goodword.pipeline.merge import merge
from goodword.sources.batch import Batch
from goodword.store.backups import read_backup
from goodword.store.base import MentionQuery
from goodword.store.sqlite import SqliteStore
from goodword.store.terms import word_terms
from streams.codec import Incoming, decode
from streams.topics import Partition, Topic
from tests.kinds import all_kinds
from tests.support import EXPORTS, START_MS, goodword

SAMPLES = Path(__file__).with_name("1")
IDS = ["reply", "notable", "waiting", "corrected", "edited", "7"]


def holds_all_of(old, new):
    """Fields may have been added since, but none may be lost or changed."""
    if isinstance(old, dict):
        return all(name in new and holds_all_of(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) <= len(new) and all(map(holds_all_of, old, new))
    return old == new


def is_whole(text, value):
    return holds_all_of(json.loads(text), json.loads(msgspec.json.encode(value)))


@pytest.fixture
def database():
    Path("old").mkdir()
    with closing(sqlite3.connect("old/goodword.sqlite")) as connection:
        connection.executescript(f"BEGIN; {(SAMPLES / 'store.sql').read_text(encoding='utf-8')} COMMIT")
        connection.execute("PRAGMA journal_mode = WAL")
        yield connection


@pytest.fixture
def old(database):
    with SqliteStore(Path("old"), create=False) as store:
        yield store


def ids(store, **query):
    return [mention.post.id for mention in store.mentions(MentionQuery(**query))]


def test_every_record_of_the_store_is_read_whole(database, old):
    kinds = all_kinds()
    sql = "SELECT collection, key, body FROM records UNION ALL SELECT 'mentions', key, body FROM mentions"
    rows = database.execute(sql).fetchall()
    for collection, key, body in rows:
        assert is_whole(body, old.get(kinds[collection], [key])[key]), collection
    assert len({collection for collection, *_ in rows}) > 25
    assert (ids(old), ids(old, terms=(tuple(word_terms("parcel")),))) == (IDS, ["notable"])


def test_the_monitor_carries_on_from_the_store(old, model):
    (deleted,) = old.get(Mention, [mention_key("shop:reply", "Acme")]).values()
    posts = [
        Post(key="new", id="new", text="Acme is fine", time_ms=START_MS + DAY_MS),
        Post(key="shop:deleted", id="deleted", text="Acme, never mind", time_ms=START_MS),
        Post(key="again", id="again", text="Acme again", author="made_up_forgotten", time_ms=START_MS),
        msgspec.structs.replace(deleted.post, deleted="post"),
    ]
    monitor = Monitor(old, model, checked_config({"brands": {"Acme": {}}}), lambda _: None)
    monitor.take(Batch(posts, until_ms=START_MS + 2 * DAY_MS))
    apply(old, Amend(mention_key("shop:irrelevant", "Acme"), None))
    settle(old)
    assert sorted(ids(old)) == sorted([*IDS[1:], "irrelevant", "new"])
    assert [watch.time_ms for watch in old.scan(DetectorState)] == [START_MS + 2 * DAY_MS]
    assert [row["mentions"] for row in export_rows(old, "brands")] == [7]


def test_the_backup_restores_to_the_same_exports(old, store):
    lines = (SAMPLES / "backup.jsonl").read_text(encoding="utf-8").splitlines()[1:-1]
    records = list(read_backup(SAMPLES / "backup.jsonl"))
    assert all(is_whole(line, (each.collection, each)) for line, each in zip(lines, records, strict=True))
    merge(records, store, for_kibana=False)
    for what in (*EXPORTS, "corrections"):
        assert list(export_rows(store, what)) == list(export_rows(old, what)) != [], what


def test_every_message_of_the_topics_is_read_whole_and_a_newer_one_is_refused():
    messages = list(map(json.loads, (SAMPLES / "topics.jsonl").read_text().splitlines()))
    for each in messages:
        version = each["headers"].get("goodword-version")
        partition, value = Partition(Topic(each["topic"]), 0), each["value"].encode()
        body = decode(Incoming(partition, 0, START_MS, value, version and version.encode()))
        if not version:
            assert body.text == json.loads(value)["text"]
        else:
            assert is_whole(value, body) if value else body is None
        with pytest.raises(BadRowError, match="'999', and this worker reads"):
            decode(Incoming(partition, 0, START_MS, value, b"999"))
    assert {each["topic"] for each in messages} == set(Topic)


def test_a_store_from_a_newer_version_is_refused_and_left_as_it_is(database):
    database.execute("PRAGMA user_version = 999")
    database.close()
    before = Path("old/goodword.sqlite").read_bytes()
    result = goodword("restore", SAMPLES / "backup.jsonl", "--merge", "--data=old", check=False)
    assert (
        result.stderr
        == "goodword: old/goodword.sqlite was written by a newer Goodword (schema 999): upgrade\n"
    )
    assert Path("old/goodword.sqlite").read_bytes() == before
