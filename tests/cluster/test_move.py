"""From one machine's store to a real Elasticsearch, and back."""

from pathlib import Path
from uuid import uuid4

from goodword.alerts.records import Alert, BrandWatch
from goodword.config import checked_config
from goodword.exports import export_rows
from goodword.records import Cursor
from goodword.scores.snapshots import AdvocateScore, ScorePoint
from goodword.store import open_store
from goodword.store.sqlite import SqliteStore
from goodword.times import iso
from streams.cursors import open_cursors
from tests.commands.watching import watching
from tests.support import EXPORTS, START_MS, goodword, posts_with_crisis, write_posts


def exports(store):
    return {what: list(export_rows(store, what)) for what in EXPORTS}


def test_a_moved_store_carries_on_as_if_it_had_stayed(elasticsearch, monkeypatch):
    monkeypatch.setenv("GOODWORD_ELASTICSEARCH_PREFIX", uuid4().hex)
    there, watch = f"--elasticsearch={elasticsearch.address}", ("watch", "--brand=Acme", "--once")
    config = checked_config({"data": "feed", "elasticsearch": {"url": elasticsearch.address}})
    posts = [post | {"network": "shop"} for post in posts_with_crisis(calm_hours=8)]
    deletion = {"network": "shop", "id": "3", "deleted": True, "created_at": iso(START_MS)}
    goodword(*watch, write_posts(Path("calm.jsonl"), posts[:120]))
    goodword("move", there)
    goodword(*watch, write_posts(Path("deletion.jsonl"), [deletion]))
    goodword("forget", "made_up_5")
    with SqliteStore(Path("goodword-data")) as here, open_store(config) as moved:
        here.write([Cursor(key="bluesky", time_ms=1, value="17")])
        assert "Copied 118 mentions" in goodword("move", there).stderr
        assert exports(moved) == exports(here)
        assert list(moved.scan(BrandWatch)) == list(here.scan(BrandWatch))
        assert sum(point.hour.mentions for point in moved.scan(ScorePoint)) == 118
        assert {score.author: score.score for score in moved.scan(AdvocateScore)} == {
            row["author"]: row["score"] for row in export_rows(here, "advocates")
        }
        with open_cursors(config, ["bluesky", "x"]) as cursors:
            assert cursors.at_start == {"bluesky": "17"}

        for store_option in ([], [there]):
            goodword(*watch, write_posts(Path("all.jsonl"), posts), *store_option)
        assert "negative_spike" in [alert.kind for alert in moved.scan(Alert)]
        assert exports(moved) == exports(here)

        with watching(there):
            assert "in use by goodword watch" in goodword("move", there, check=False).stderr
            goodword("backup", "backup.gz", there)
        goodword("restore", "backup.gz", "--data=back")
        with SqliteStore(Path("back")) as back:
            assert (exports(back), set(back.tombstones())) == (exports(here), set(here.tombstones()))
