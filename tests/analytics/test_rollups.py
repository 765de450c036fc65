"""However mentions come and go, the roll-ups give what a reading of the mentions does."""

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.wall.made_up import END_MS, made_up_mention, made_up_mentions
from goodword.analytics.formulas.sheets import ROWS, Sheet
from goodword.analytics.people import rolled_advocate_rows
from goodword.analytics.rollups import keeper, pages, view
from goodword.analytics.rollups.keeper import Keeper
from goodword.analytics.rollups.ledger import read_ledgers
from goodword.analytics.rollups.upkeep import refresh, settle
from goodword.analytics.rollups.view import View
from goodword.analytics.selection import Selection
from goodword.domain.sources import SourceHealth
from goodword.domain.times import DAY_MS, HOUR_MS
from goodword.store.base import MentionQuery
from goodword.store.sqlite import SqliteStore
from tests.store.rollups import assert_rollups_follow_the_formulas
from tests.store.samples import START_MS, mention
from tests.support import wait_for

steps = st.tuples(st.lists(st.integers(0, 30), max_size=8), st.lists(st.integers(0, 40), max_size=4))


@settings(max_examples=25)
@given(st.lists(steps, min_size=1, max_size=7))
def test_any_order_of_writes_and_deletions(steps):
    random, stored = Random(0), []
    with (
        TemporaryDirectory() as folder,
        SqliteStore(Path(folder)) as store,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(pages, "MENTIONS_A_PAGE", 3)
        for times, deleted in steps:
            new = [
                made_up_mention(random, len(stored) + n, END_MS - 1 - time * 13 * HOUR_MS, brands=1, people=4)
                for n, time in enumerate(times)
            ]
            stored += new
            store.write(new, [stored[-place] for place in deleted if place < len(stored)])
            refresh(store)
        assert_rollups_follow_the_formulas(store)


def test_an_advocate_who_turns_is_found(store):
    labels = ["positive"] * 9 + ["negative"] * 2
    store.write([mention(day, day * DAY_MS, label=label) for day, label in enumerate(labels)])
    assert_rollups_follow_the_formulas(store, [Selection()])
    assert [row["standing"] for row in rolled_advocate_rows(View(store), Selection(), 1)] == ["turning"]


def test_mentions_of_one_moment_fill_several_sheets(store, monkeypatch):
    monkeypatch.setattr(pages, "MENTIONS_A_PAGE", 3)
    mentions = [mention(n, min(n, 2) + (n > 20), author=f"a{n % 5}") for n in range(24)]
    for put, delete in (mentions[:12], []), (mentions[12:], []), ([], mentions[3:20]):
        store.write(put, delete)
        assert_rollups_follow_the_formulas(store, [Selection(), Selection(since_ms=START_MS + 2)])
        parts = sum(page.parts for page in read_ledgers(store)["Acme"].pages)
        assert len(list(store.scan(Sheet))) == len(ROWS) * parts
        assert parts >= store.count(MentionQuery()) / 6


def test_a_trickle_of_posts_leaves_few_pages_and_rereads_little(store, monkeypatch):
    read, sheet_of = [], pages.sheet_of
    monkeypatch.setattr(pages, "sheet_of", lambda *part: read.append(len(part[0])) or sheet_of(*part))
    for number in range(64):
        store.write([mention(number, number)])
        refresh(store)
    assert len(read_ledgers(store)["Acme"].pages) <= 6
    assert sum(read) / len(ROWS) < 64 * 6


def test_an_old_summary_names_nobody_whose_posts_have_gone(store, monkeypatch):
    monkeypatch.setattr(view, "MAX_MENTIONS_WORKED", 10)
    store.write(mentions := list(made_up_mentions(200, days=9, brands=1)))
    settle(store)
    best, second = rolled_advocate_rows(View(store), Selection(), 2)
    store.write([], [each for each in mentions if each.post.author == best["author"]])
    assert rolled_advocate_rows(View(store), Selection(), 1) == [second]


def test_a_view_ends_where_the_rollups_do(store):
    store.write([mention(1)])
    refresh(store)
    store.write([mention(2, DAY_MS)])
    assert View(store).end_ms == START_MS + HOUR_MS
    refresh(store)
    assert View(store).end_ms == START_MS + DAY_MS + HOUR_MS


def test_the_keeper_follows_a_stream_with_nobody_waiting(store, monkeypatch):
    monkeypatch.setattr(keeper, "_FEW_MENTIONS", 0)
    monkeypatch.setattr(keeper, "MAX_MENTIONS_WORKED", 0)
    monkeypatch.setattr(view, "MAX_MENTIONS_WORKED", 0)
    monkeypatch.setattr(keeper, "_MIN_SUMMARY_AGE_SECONDS", 0)
    store.write([mention(1), SourceHealth(key="x", time_ms=0, state="reading", replay=False)])
    keeping = Keeper(store, lambda: None)

    def posts():
        return rolled_advocate_rows(keeping.view(), Selection(), 1)[0]["posts"]

    assert posts() == 1
    store.write([mention(2)])
    assert posts() == 1
    keeping.start()
    try:
        wait_for(lambda: posts() == 2)
    finally:
        keeping.stop(60)
