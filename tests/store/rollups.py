"""What the roll-ups promise, on every store."""

from collections import Counter
from itertools import islice
from random import Random

import pytest
from msgspec.structs import replace

from benchmarks.wall.made_up import END_MS, made_up_mentions
from goodword.analytics.brands import rolled_brand_rows
from goodword.analytics.formulas import labels, table
from goodword.analytics.formulas.sheets import Sheet
from goodword.analytics.formulas.weeks import Week
from goodword.analytics.mentions import saying, terms_saying
from goodword.analytics.opinions import emotion_rows, rolled_aspect_rows, rolled_label_rows
from goodword.analytics.people import rolled_advocate_rows, rolled_stance_rows
from goodword.analytics.rollups import pages, view
from goodword.analytics.rollups.ledger import Ledger
from goodword.analytics.rollups.upkeep import settle
from goodword.analytics.rollups.view import Summary, View
from goodword.analytics.selection import Selection
from goodword.domain.times import DAY_MS, HOUR_MS
from goodword.exports.rows import export_rows
from goodword.pipeline import commands as controls
from goodword.pipeline.retention import expire_mentions
from goodword.store.changes import Change
from tests.store.samples import mention

PERIODS = [
    Selection(),
    Selection(since_ms=END_MS - 7 * DAY_MS),
    Selection(brands=("Brand1",), since_ms=END_MS - 15 * DAY_MS + 1234, until_ms=END_MS - 50 * HOUR_MS + 77),
]


def assert_rollups_follow_the_formulas(store, periods=PERIODS, limit=40):
    settle(store)

    def plain(what, chosen):
        each = (
            islice(export_rows(store, what, chosen.only(brand)), limit) for brand in chosen.brands_in(store)
        )
        return [row for own in each for row in own]

    for chosen in periods:
        seen = View(store)
        assert rolled_brand_rows(seen, chosen) == list(export_rows(store, "brands", chosen))
        assert rolled_label_rows(seen, chosen, limit) == plain("labels", chosen)
        assert rolled_aspect_rows(seen, chosen, None, limit) == plain("aspects", chosen)
        assert rolled_stance_rows(seen, chosen) == plain("stances", chosen)
        for standing in (None, "advocate", "turning", "detractor"):
            standing = replace(chosen, standing=standing)
            everyone = export_rows(store, "advocates", standing)
            assert rolled_advocate_rows(seen, standing, limit) == list(islice(everyone, limit))
        emotions = Counter(
            (each.brand, each.emotion) for each in chosen.read(store, "oldest") if each.emotion
        )
        assert {
            (row["brand"], row["emotion"]): row["posts"] for row in emotion_rows(seen, chosen)
        } == emotions


class RollupContract:
    @pytest.fixture
    def small_limits(self, monkeypatch):
        monkeypatch.setattr(pages, "MENTIONS_A_PAGE", 60)
        monkeypatch.setattr(labels, "MAX_WORDINGS", 200)
        monkeypatch.setattr(table, "MENTIONS_A_TABLE", 70)
        monkeypatch.setattr(view, "MAX_MENTIONS_WORKED", 400)

    def test_rollups_equal_the_formulas_through_every_kind_of_change(self, store, small_limits):
        mentions, random = list(made_up_mentions(900, days=20, brands=2)), Random(1)
        late = random.sample(mentions[:-1], 200)
        store.write([each for each in mentions if each not in late])
        settle(store)
        store.write(late, random.sample(mentions[:-1], 30))
        for each, verdict in zip(
            random.sample(mentions[:-1], 3), ("irrelevant", "positive", "neutral"), strict=True
        ):
            controls.apply(store, controls.Amend(each.key, verdict))
        expire_mentions(store, mentions[150].time_ms)
        assert_rollups_follow_the_formulas(store)
        assert any(export_rows(store, "advocates", Selection(standing="advocate")))

    def test_every_label_and_aspect_opens_onto_as_many_posts_as_it_counts(self, store, small_limits):
        store.write(list(made_up_mentions(600, days=20, brands=2)))
        settle(store)
        seen, chosen = View(store), PERIODS[0].only("Brand1")
        for row in rolled_label_rows(seen, chosen, 8):
            query = saying(chosen.query("newest"), terms_saying(seen, chosen, row["label"]))
            assert store.count(query) == len(list(store.mentions(query))) == row["posts"]
        for row in rolled_aspect_rows(seen, chosen, None, 14):
            assert store.count(replace(chosen, aspect=row["aspect"]).query("newest")) == row["posts"]

    def test_an_overtaken_refresh_leaves_its_work_logged(self, store, reopen, monkeypatch):
        store.write([mention(1)])
        write = store.write

        def write_after_another_refresh(put, delete=()):
            if any(isinstance(record, Ledger) for record in put):
                monkeypatch.setattr(store, "write", write)
                with reopen() as other:
                    other.write([mention(2)])
                    settle(other)
            write(put, delete)

        monkeypatch.setattr(store, "write", write_after_another_refresh)
        settle(store)
        settle(store)
        assert [row["posts"] for row in rolled_advocate_rows(View(store), Selection(), 1)] == [2]

    def test_a_brand_with_no_mention_left_leaves_no_rollup(self, store, small_limits):
        store.write(mentions := list(made_up_mentions(500, days=9, brands=1)))
        settle(store)
        assert any(store.scan(Summary))
        store.write([], mentions)
        settle(store)
        assert [kind for kind in (Ledger, Sheet, Week, Summary, Change) if any(store.scan(kind))] == []
