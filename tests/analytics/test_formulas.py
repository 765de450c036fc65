"""The arrays give what the printed formulas do, wherever the mentions are cut into tables."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmarks.wall.made_up import END_MS, made_up_mention
from goodword.analytics.formulas import table
from goodword.analytics.formulas.advocates import advocacies
from goodword.analytics.formulas.aspects import aspect_scores
from goodword.analytics.formulas.image import Hour
from goodword.analytics.formulas.labels import rank_labels
from goodword.analytics.formulas.table import gatherings, table_of, table_of_newest, tables_of
from goodword.analytics.formulas.weights import weigh_hours
from goodword.domain.times import DAY_MS
from tests.analytics import reference


@st.composite
def crowds(draw):
    """In the order of person."""
    random, mentions = Random(draw(st.integers(0, 1000))), []
    for number in range(draw(st.integers(1, 150))):
        made = made_up_mention(random, number, END_MS - random.randrange(20 * DAY_MS), brands=1, people=12)
        is_copy = random.random() < 0.1
        mentions.append(replace(made, post=replace(made.post, text="A copy")) if is_copy else made)
    return sorted(mentions, key=lambda each: (each.post.person, each.time_ms))


@pytest.fixture(scope="module", autouse=True)
def small_tables():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table, "MENTIONS_A_TABLE", 20)
        yield


@settings(max_examples=30)
@given(crowds())
def test_advocates(mentions):
    found = list(advocacies(mentions, END_MS))
    assert [each for theirs, _ in found for each in theirs] == mentions
    assert [ours[:2] for _, ours in found] == [reference.advocacy(theirs, END_MS) for theirs, _ in found]


@settings(max_examples=30)
@given(crowds())
def test_labels(mentions):
    found = rank_labels(lambda: (table_of(each, "labels") for each in gatherings(mentions)))
    newest = sorted(mentions, key=lambda each: each.time_ms, reverse=True)
    for label, (name, keys, authors, tf_mf) in zip(found, reference.labels(mentions), strict=True):
        assert (label.name, label.posts, label.authors, label.tf_mf) == (name, len(keys), authors, tf_mf)
        latest = {}
        for each in filter(lambda each: each.key in keys, newest):
            latest.setdefault(each.post.person, each.post.id)
        assert label.examples == list(latest.values())[:3]


@settings(max_examples=30)
@given(crowds())
def test_weights(mentions):
    counts = (sum(each.label == label for each in mentions) for label in ("negative", "neutral", "positive"))
    newest = sorted(mentions, key=lambda each: each.time_ms, reverse=True)
    (weighed,) = weigh_hours([Hour(0, *counts)], table_of_newest(newest, "labels"))
    assert weighed[1:] == pytest.approx(reference.weights(mentions))


@settings(max_examples=30)
@given(crowds())
def test_aspects(mentions):
    found = aspect_scores(tables_of(mentions, "aspects"), ["category", "term"])
    assert sorted((each.kind, each.posts, each.score) for each in found) == [
        (kind, posts, pytest.approx(score, abs=0.001)) for kind, posts, score in reference.aspects(mentions)
    ]
