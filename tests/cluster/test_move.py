"""From one machine's store to a real cluster in the middle of a crisis, and back."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from goodword.domain.commands import Amend, Forget
from goodword.domain.mentions import Tombstone, mention_key
from goodword.domain.sources import Cursor
from goodword.domain.times import MINUTE_MS, iso
from goodword.pipeline.commands import apply
from goodword.store.sqlite import SqliteStore
from streams.cursors import open_cursors
from tests.cluster.pipeline import brand_tables, running
from tests.store.samples import exported
from tests.support import EXPORTS, START_MS, goodword, posts_with_crisis, write_posts

pytestmark = pytest.mark.timeout(900)

NO_TRITON = SimpleNamespace(name="triton", address="")


def exports(store):
    return {what: exported(store, what) for what in (*EXPORTS, "corrections")}


def test_a_moved_store_carries_on_as_if_it_had_stayed(tmp_path, kafka, elasticsearch):
    posts = [post | {"network": "shop"} for post in posts_with_crisis(calm_hours=8)]
    deletion = {"network": "shop", "id": "3", "deleted": True, "created_at": iso(START_MS + 12 * MINUTE_MS)}
    with (
        running(tmp_path, kafka, elasticsearch, NO_TRITON, brand_tables(["Acme"])) as cluster,
        SqliteStore(Path("reference")) as here,
    ):
        moved = cluster.store
        there = (f"--elasticsearch={elasticsearch.address}", f"--config={cluster.stack.config_file}")
        move = ("move", "--data=reference", *there)
        cluster.watch(write_posts(Path("calm.jsonl"), posts[:120]))
        goodword(*move)
        cluster.watch(write_posts(Path("onset.jsonl"), [*posts[120:160], deletion]))
        apply(here, Forget("made_up_5"))
        apply(here, Amend(mention_key("shop:7", "Acme"), "irrelevant"))
        here.write([Cursor(key="bluesky", time_ms=1, value="17")])
        assert "Copied 158 mentions" in goodword(*move).stderr
        assert exports(moved) == exports(here)
        assert [alert.kind for alert in moved.alerts.all() if alert.unresolved] == ["negative_spike"]
        assert sum(point.counts.mentions for point in moved.score_points.all()) == 157
        assert {score.author: score.score for score in moved.advocate_scores.all()} == {
            row["author"]: row["score"] for row in exported(here, "advocates")
        }
        with open_cursors(cluster.stack.config, ["bluesky", "x"]) as cursors:
            assert cursors.at_start == {"bluesky": "17"}

        cluster.add_worker()
        everything = write_posts(tmp_path / "all.jsonl", posts)
        cluster.watch(everything)
        cluster.stack.start_feed(everything).finish()
        cluster.assert_agrees_with_watch()
        refused = goodword("watch", everything, "--once", *there, check=False)
        assert "in use by the cluster's workers" in refused.stderr

        goodword("backup", "backup.gz", *there)
        goodword("restore", "backup.gz", "--data=back")
        with SqliteStore(Path("back")) as back:
            assert (exports(back), set(back.scan(Tombstone))) == (exports(here), set(here.scan(Tombstone)))
