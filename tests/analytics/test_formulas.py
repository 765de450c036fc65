"""The store's groups and the arrays give what the printed formulas do."""

from collections import defaultdict
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmarks.wall.made_up import END_MS, made_up_mention
from goodword.analytics.history import History
from goodword.analytics.labels import label_rows
from goodword.analytics.opinions import aspect_rows
from goodword.analytics.people import advocate_rows
from goodword.domain.times import DAY_MS
from goodword.store.filters import ALL_TIME
from tests.analytics import reference
from tests.analytics.helpers import rows_of, selected, store_of


@st.composite
def crowds(draw, days=20):
    """One brand's mentions, oldest first."""
    random, mentions = Random(draw(st.integers(0, 1000))), []
    for number in range(draw(st.integers(1, 150))):
        made = made_up_mention(random, number, END_MS - random.randrange(days * DAY_MS), brands=1, people=12)
        is_copy = random.random() < 0.1
        mentions.append(replace(made, post=replace(made.post, text="A copy")) if is_copy else made)
    return sorted(mentions, key=lambda each: each.time_ms)


def grouped(mentions, key):
    groups = defaultdict(list)
    for each in mentions:
        groups[key(each)].append(each)
    return groups


@settings(max_examples=30)
@given(crowds())
def test_advocates(mentions):
    rows = rows_of(advocate_rows, mentions, until_ms=END_MS + 1)
    assert {
        (row["source"], row["author"]): (row["posts"], row["score"], row["standing"]) for row in rows
    } == {
        person: (len(theirs), *reference.advocacy(theirs, END_MS))
        for person, theirs in grouped(mentions, lambda each: each.post.person).items()
    }
    merits = [(row["score"], row["posts"]) for row in rows]
    assert merits == sorted(merits, reverse=True)


@settings(max_examples=30)
@given(crowds())
def test_labels(mentions):
    rows = rows_of(label_rows, mentions)
    for row, (name, keys, authors, tf_mf) in zip(rows, reference.labels(mentions), strict=True):
        assert (row["label"], row["posts"], row["authors"]) == (name, len(keys), authors)
        assert row["tf_mf"] == float(f"{tf_mf:.3g}")
        latest = {}
        for each in filter(lambda each: each.key in keys, reversed(mentions)):
            latest.setdefault(each.post.person, each.post.id)
        assert row["examples"] == list(latest.values())[:3]


@settings(max_examples=30)
@given(crowds(days=2))
def test_weights(mentions):
    with store_of(mentions) as store:
        days = History(selected(store)).days("Brand1", ALL_TIME)
    by_day = grouped(mentions, lambda each: each.time_ms // DAY_MS)
    for day, own in zip(days, by_day.values(), strict=True):
        sums = list(map(sum, zip(*(hour.weights for hour in day.hours), strict=True)))
        assert sums == pytest.approx(reference.weights(own))


@settings(max_examples=30)
@given(crowds())
def test_aspects(mentions):
    assert sorted((row["kind"], row["posts"], row["score"]) for row in rows_of(aspect_rows, mentions)) == [
        (kind, posts, pytest.approx(score, abs=0.001)) for kind, posts, score in reference.aspects(mentions)
    ]
