"""Writes samples of this format, of made-up posts: `python -m tests.formats.make DIR`. It needs Java.

They are a store, its backup, its indices and the topics' messages, and a backup from the middle of a crisis
with what detection made of the rest. Once a format is released, keep its folder as it is, and write the next
format to a new one.
"""

import gzip
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from elasticsearch import Elasticsearch as Client

from goodword.cli.monitor import Monitor
from goodword.config import checked_config
from goodword.config.elasticsearch import Elasticsearch as Settings
from goodword.domain.alerts import Alert, Expected, Forecast, Notice, forecast_key
from goodword.domain.commands import Amend, Forget, Handle
from goodword.domain.errors import BadRowError
from goodword.domain.links import Candidate, Expansion, Lookup
from goodword.domain.mentions import Mention, Removal, mention_key
from goodword.domain.posts import Post
from goodword.domain.records import Lease
from goodword.domain.sources import Cursor, DeadLetter, Heartbeat, PartitionClock, SourceHealth, Watermark
from goodword.domain.times import HOUR_MS, MINUTE_MS, iso
from goodword.incidents.service import DetectionService
from goodword.nlp.local import LocalModel
from goodword.notify import outbox
from goodword.pipeline.commands import apply
from goodword.pipeline.scores import ScoreWriter
from goodword.sources.batch import Batch
from goodword.sources.files.reader import ReadOptions, parse_lines
from goodword.store.backups import write_backup
from goodword.store.brands import with_brand_ids
from goodword.store.contents import contents
from goodword.store.elastic import ElasticStore
from goodword.store.sqlite import SqliteStore
from infra.services import Elasticsearch
from streams.codec import Incoming, Outgoing, encode, nudges, rejection
from streams.messages import Posts, Records, Rejected
from streams.topics import Partition, Topic
from tests.support import START_MS, posts_with_crisis

CONFIG = checked_config({"brands": {"Acme": {"terms": ["@acme"]}}, "alerts": {"page_on_replay": True}})
_ROWS = [
    {"id": "own", "author": "acme", "text": "Our made-up kettle is the fastest"},
    {"id": "reply", "reply_to": "own", "text": "True, the kettle is great ☕"},
    {"id": "notable", "followers": 500_000, "text": "Acme lost my parcel, terrible service"},
    {"id": "answer", "author": "acme", "reply_to": "notable", "text": "Sorry, we will find it"},
    {"id": "waiting", "reply_to": "unseen", "text": "@acme the staff were rude"},
    {"id": "corrected", "text": "Acme, wow, just wow"},
    {"id": "irrelevant", "text": "The acme of my career"},
    {"id": "edited", "text": "Acme is slow"},
    {"id": "edited", "text": "Acme is quick after all", "edited_at": iso(START_MS + HOUR_MS)},
    {"id": "deleted", "text": "Acme, never mind"},
    {"id": "deleted", "deleted": True},
    {"id": "forgotten", "text": "Acme knows too much"},
    {"id": "7", "network": "mastodon", "global_id": "https://made-up.example/7", "text": "Is Acme open?"},
    {"id": "rejected"},
]
_WATERMARK = Watermark(source="feed", until_ms=START_MS, at_ms=START_MS, busy_ms=START_MS, ended=True)


def _lines():
    for number, row in enumerate(_ROWS):
        usual = {"network": "shop", "author": f"made_up_{row['id']}"}
        yield json.dumps(usual | {"created_at": iso(START_MS + number * MINUTE_MS)} | row)


def _fill(store):
    store.serves_kibana = True
    monitor = Monitor(store, LocalModel(), with_brand_ids(store, CONFIG), lambda _: None)
    for each in parse_lines(_lines(), "made-up.jsonl", ReadOptions()):
        monitor.take(Batch([each]) if isinstance(each, Post) else Batch(dead_letters=[each]))
    health = SourceHealth(key="bluesky", time_ms=START_MS, state="down", replay=False, reason="made up")
    cursor = Cursor(key="bluesky", time_ms=START_MS, value="17")
    monitor.take(Batch(news=[health], cursors=[cursor], until_ms=START_MS + HOUR_MS))
    apply(store, Forget("made_up_forgotten"))
    (alert,), notice = store.scan(Alert), next(store.scan(Notice))
    apply(store, Handle(alert.key, acknowledged=True))
    apply(store, Amend(mention_key("shop:corrected", "Acme"), "negative"))
    apply(store, Amend(mention_key("shop:irrelevant", "Acme"), "irrelevant"))
    apply(store, Amend(mention_key("shop:waiting", "Acme"), handled=True))
    ScoreWriter(store).rebuild()
    outbox.subscribe(store, ["SLACK"], START_MS)
    # These need days of posts, or a server.
    candidate = Candidate("https://made-up.example/acme", "a maker of kettles", commercial=True)
    hours = {START_MS: Expected(4.0, 0.1, 1.0, 0.2)}
    store.write(
        [
            outbox.receipt_for("SLACK", notice, "sent", START_MS),
            Forecast(key=forecast_key("Acme", START_MS), time_ms=START_MS, brand="Acme", hours=hours),
            Lookup(key="acme", time_ms=START_MS, name="Acme", service="wikidata", candidates=(candidate,)),
            Expansion(key="staff", time_ms=START_MS, synonyms=("faculty",)),
            Lease(time_ms=START_MS, holder="the cluster's workers", token="cluster"),
            PartitionClock(key="0", time_ms=START_MS, watermarks=(_WATERMARK,)),
            Heartbeat(key="bluesky", time_ms=START_MS, feed="feed"),
        ]
    )


def _sql(database):
    """Not `iterdump`, which in Python 3.11 can't dump the text index."""
    yield f"PRAGMA user_version = {database.execute('PRAGMA user_version').fetchone()[0]};"
    objects = database.execute("SELECT type, name, sql FROM sqlite_schema WHERE sql IS NOT NULL").fetchall()
    for kind, name, sql in objects:
        if kind != "trigger" and not name.startswith("search_"):
            yield f"{sql};"
        if kind == "table" and name != "search":
            columns = [f"quote({row[1]})" for row in database.execute(f"PRAGMA table_info({name})")]
            for row in database.execute(f"SELECT {', '.join(columns)} FROM {name}"):
                yield f"REPLACE INTO {name} VALUES ({', '.join(row)});"
    yield from (f"{sql};" for kind, _, sql in objects if kind == "trigger")


def _messages(store):
    mention = store.get(Mention, [key := mention_key("shop:reply", "Acme")])[key]
    posts, dead = Partition(Topic.POSTS, 0), Incoming(Partition(Topic.POSTS, 0), 5, START_MS, b"{", None)
    bodies = [
        (Topic.POSTS, Posts([mention.post], unticked=True)),
        (Topic.CONVERSATIONS, Posts(copies=[mention.post], arrival_ms=START_MS)),
        (Topic.MENTIONS, Records([mention], arrival_ms=START_MS)),
        (Topic.MENTIONS, Records(sources=list(store.scan(SourceHealth)), notices=[next(store.scan(Notice))])),
        (Topic.EVENTS, Records(alerts=list(store.scan(Alert)))),
        (Topic.EVENTS, Records(removed=list(map(Removal.of, store.mentions(order="newest", limit=1))))),
        (Topic.TICKS, _WATERMARK),
        (Topic.CONTROL, Handle("made up", muted=True)),
        (Topic.CONTROL, Amend(key, "neutral", handled=True)),
        (Topic.CONTROL, Amend(key, None)),
        (Topic.CONTROL, Forget("made_up_forgotten")),
        (Topic.DEAD_LETTERS, Rejected(next(store.scan(DeadLetter)))),
        (Topic.DEAD_LETTERS, rejection(dead, BadRowError("not a JSON object"))),
    ]
    ours = [encode(Partition(topic, 0), body) for topic, body in bodies]
    for message in (Outgoing(posts, next(_lines()).encode(), None), *ours, *nudges([posts])):
        headers = {name: value.decode() for name, value in message.headers}
        yield json.dumps(
            {"topic": message.partition.topic, "headers": headers, "value": message.value.decode()}
        )


def _indices(directory):
    with Elasticsearch(directory) as server, Client(server.address) as client:
        with ElasticStore(Settings(url=server.address, prefix="sample")) as store:
            _fill(store)
        client.indices.refresh(index="sample-*")
        templates = client.indices.get_index_template(name="sample-*")["index_templates"]
        for name, own in sorted((each["name"], each["index_template"]) for each in templates):
            hits = client.search(index=name, size=1000, version=True, sort="key")["hits"]["hits"]
            yield json.dumps(
                {
                    "collection": name.removeprefix("sample-"),
                    "priority": own["priority"],
                    "template": own["template"],
                    "documents": [{key: hit[key] for key in ("_id", "_version", "_source")} for hit in hits],
                }
            )


def _crisis(store, backup):
    """Back up with every post stored and ten minutes of the crisis judged, and give what follows."""
    posts = list(parse_lines(map(json.dumps, posts_with_crisis()), "made-up.jsonl", ReadOptions()))
    outbox.subscribe(store, ["SLACK"], START_MS)
    monitor = Monitor(store, LocalModel(), CONFIG, lambda _: None)
    monitor.take(Batch(posts, until_ms=START_MS + 30 * HOUR_MS + 10 * MINUTE_MS))
    backup.unlink(missing_ok=True)
    write_backup(contents(store), backup)
    DetectionService(store, CONFIG).advance(["Acme"], START_MS + 31 * HOUR_MS, START_MS)
    for each in (*store.alerts.all(), *store.detector_states.all()):
        yield msgspec.json.encode((each.collection, each)).decode()


def main(folder):
    def write(name, lines):
        (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    folder.mkdir(exist_ok=True)
    with TemporaryDirectory() as data, SqliteStore(Path(data)) as store:
        _fill(store)
        for name, kind in store.kinds.items():
            assert kind is Mention or any(store.scan(kind)), f"the sample has no {name}"
        write("topics.jsonl", _messages(store))
        write_backup(contents(store), backup := Path(data, "backup.gz"))
        (folder / "backup.jsonl").write_bytes(gzip.decompress(backup.read_bytes()))
        with closing(sqlite3.connect(Path(data, "goodword.sqlite"))) as database:
            write("store.sql", _sql(database))
        with SqliteStore(Path(data, "crisis")) as other:
            write("crisis-later.jsonl", _crisis(other, folder / "crisis.jsonl.gz"))
        write("indices.jsonl", _indices(Path(data)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
