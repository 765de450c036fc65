from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from goodword.analytics.people import advocate_rows
from goodword.domain.mentions import Sentiment
from goodword.domain.times import DAY_MS
from tests import support
from tests.analytics.helpers import rows_of
from tests.support import START_MS

NOW_MS = START_MS + 10 * DAY_MS
made_up_mention = partial(support.made_up_mention, author="made_up")


def advocacy(mentions, as_of_ms):
    (row,) = rows_of(advocate_rows, mentions, until_ms=as_of_ms + 1)
    return row


def advocate_score(mentions, as_of_ms):
    return advocacy(mentions, as_of_ms)["score"]


def posts(count, label="positive", apart_ms=DAY_MS, **fields):
    return [made_up_mention(number, label, START_MS + number * apart_ms, **fields) for number in range(count)]


def test_regular_praise_beats_a_burst_which_beats_copies_of_one_post():
    regular, burst, copies = posts(10), posts(50, apart_ms=1), posts(10, text="I love Acme")
    scores = [advocate_score(mentions, NOW_MS) for mentions in (regular, burst, copies, posts(1))]
    assert scores[0] > 85 > 75 > scores[1] > scores[2] == scores[3] > 50


def test_agreeing_with_the_brand_counts():
    agreeing, silent, disputing = (
        posts(5, "neutral", stance=s) for s in ("entailment", None, "contradiction")
    )
    assert (
        advocate_score(agreeing, NOW_MS)
        > advocate_score(silent, NOW_MS)
        == 50
        > advocate_score(disputing, NOW_MS)
    )


def test_recommending_counts_but_only_for_the_brand_that_is_praised():
    def recommending(label):
        found = [replace(each, toward=Sentiment(label, 0.2), recommends=1.0) for each in posts(10)]
        row = advocacy(found, NOW_MS)
        return tuple(row[name] for name in ("score", "standing", "sentiment", "agreement", "recommending"))

    assert recommending("positive") == (75, "advocate", 0.2, None, 1.0)
    assert recommending("neutral") == (58, "neutral", 0.2, None, 0.0)


@pytest.mark.parametrize(
    ("days", "standing"),
    [
        (["+"], "neutral"),
        (["+" * 50], "neutral"),
        (["+", "+"], "advocate"),
        (["+", "+", "+", "+", "0"], "advocate"),
        (["+", "+", "+", "-"], "turning"),
        (["+", "+", "+", "-", "+", "+", "+", "+"], "advocate"),
        (["+"] * 9 + ["-"] * 2, "turning"),
        (["+", "0", "-"], "neutral"),
        (["-"], "neutral"),
        (["-", "-"], "detractor"),
    ],
)
def test_standing(days, standing):
    labels = {"+": "positive", "0": "neutral", "-": "negative"}
    mentions = [
        made_up_mention(100 * day + number, labels[sign], START_MS + day * DAY_MS)
        for day, signs in enumerate(days)
        for number, sign in enumerate(signs)
    ]
    assert advocacy(mentions, NOW_MS)["standing"] == standing


def test_support_fades():
    assert advocate_score(posts(10), NOW_MS + 2000 * DAY_MS) == 50


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.integers(0, 10 * DAY_MS), st.sampled_from(["negative", "neutral", "positive", None])),
        min_size=1,
    )
)
def test_the_score_is_bounded_and_copies_change_nothing(timed_labels):
    timed_labels.sort(key=lambda timed: timed[0])
    mentions = [made_up_mention(n, label, START_MS + ms) for n, (ms, label) in enumerate(timed_labels)]
    assert 0 <= advocate_score(mentions, NOW_MS) <= 100
    copies = [made_up_mention(f"copy {m.key}", m.label, m.time_ms, text=m.post.text) for m in mentions]
    assert advocate_score(mentions + copies, NOW_MS) == advocate_score(mentions, NOW_MS)


def test_one_name_on_two_networks_is_two_people_and_an_unknown_author_is_nobody():
    mentions = [
        made_up_mention(n, "positive", network=network) for n, network in enumerate(("x", "x", "reddit"))
    ]
    rows = rows_of(advocate_rows, [*mentions, made_up_mention(3, author=None)])
    assert [(row["source"], row["posts"]) for row in rows] == [("x", 2), ("reddit", 1)]
