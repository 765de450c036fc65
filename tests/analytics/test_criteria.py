"""Under any filter and any period, every figure opens exactly the posts that it counts."""

from collections import Counter
from datetime import datetime

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmarks.wall.made_up import END_MS, made_up_mentions, word
from goodword.analytics.author import author_row
from goodword.analytics.brands import score_rows
from goodword.analytics.cache import Cache
from goodword.analytics.criteria import narrowed
from goodword.analytics.labels import label_rows
from goodword.analytics.neighbourhood import neighbourhood
from goodword.analytics.opinions import aspect_rows, emotion_rows, source_rows
from goodword.analytics.people import advocate_rows, stances_rows
from goodword.analytics.timeline import timeline
from goodword.domain.mentions import Opinion
from goodword.domain.scores import Counts
from goodword.domain.times import HOUR_MS, MINUTE_MS, to_ms
from goodword.nlp.subjects import judgements
from goodword.store.filters import Period
from tests.analytics.helpers import selected, store_of

# A category and a term share a name, and so do two labels of opposite polarity.
SHARED = [
    (Opinion("price", "high", "price", "negative"),),
    (Opinion("price", "high", "other", "positive"),),
    (Opinion("fare", "steep", "price", "negative"), Opinion("price", "high", "price", "negative")),
]
MENTIONS = [
    replace(each, opinions=SHARED[number % 3]) if number % 5 == 0 else each
    for number, each in enumerate(made_up_mentions(1200, days=5, brands=2))
]
EXCLUDED = {each.key for each in MENTIONS[::17]}


def judges(*kinds):
    return lambda mention: any(
        kind in kinds and wording == "price" for kind, _, wording, _ in judgements(mention)
    )


# Each with a plain test of a mention.
CRITERIA = {
    ("words", word(2)): lambda m: word(2) in m.post.text.lower().split(),
    ("label", "negative"): lambda m: m.label == "negative",
    ("label", "unscored"): lambda m: m.label is None,
    ("source", "x"): lambda m: m.post.network == "x",
    ("source", "other"): lambda m: m.post.network is None,
    ("author", "@Made_Up_1"): lambda m: m.post.author == "made_up_1",
    ("stance", "contradiction"): lambda m: m.stance == "contradiction",
    ("emotion", "anger"): lambda m: m.emotion == "anger",
    ("entity", word(0)): lambda m: word(0).title() in (entity.text for entity in m.entities),
    ("category", "price"): judges("category"),
    ("term", "price"): judges("term"),
    ("aspect", "price"): judges("category", "term"),
    ("says", "high price"): lambda m: m.opinions in SHARED,
}
moments = st.builds(
    lambda hours, within_ms: END_MS - hours * HOUR_MS + within_ms,
    st.sampled_from((115, 90, 66, 65, 42, 18, 7, 0)),
    st.sampled_from((0, 1, 6 * MINUTE_MS, 31 * MINUTE_MS + 500, HOUR_MS - 1)),
)
periods = st.lists(moments, min_size=2, max_size=2, unique=True).map(lambda ends: Period(*sorted(ends)))
filters = st.lists(st.sampled_from(list(CRITERIA)), max_size=2, unique_by=lambda each: each[0])


@pytest.fixture(scope="module")
def wall():
    stored = (each.with_correction("irrelevant", 1) if each.key in EXCLUDED else each for each in MENTIONS)
    with store_of(stored) as store:
        yield store, Cache()


def opened(selection, **criteria):
    chosen = narrowed(selection, criteria).filter
    found = list(selection.store.mentions(chosen))
    assert selection.store.count(chosen) == len(found)
    return found


def counts_of(mentions):
    return Counts(**Counter(each.label or "unscored" for each in mentions))


def check_counts(selection, posts):
    (row,) = score_rows(selection)
    assert Counts(*map(row.get, Counts._fields)) == counts_of(posts)
    for name in Counts._fields:
        assert row[name] == len(opened(selection, label=name))
    for mover in row["moved_by"] if selection.period != Period() else ():
        assert mover["posts"] == len(opened(selection, says=mover["label"], polarity=mover["sentiment"]))
    assert {row["source"]: row["posts"] for row in source_rows(selection)} == Counter(
        each.post.source for each in posts
    )
    assert {row["emotion"]: row["posts"] for row in emotion_rows(selection)} == Counter(
        each.emotion for each in posts
    )


def check_steps(selection, posts):
    (row,) = score_rows(selection)
    for minutes in (None, 15, 180, 1440):
        steps = timeline(selection, minutes)
        start, since, until = (
            to_ms(datetime.fromisoformat(steps[end])) for end in ("start", "since", "until")
        )
        step_ms = steps["minutes"] * MINUTE_MS
        for number, from_ms in enumerate(range(start, until, step_ms)):
            own = (m for m in posts if max(from_ms, since) <= m.time_ms < min(from_ms + step_ms, until))
            assert Counts(*(steps[name][number] for name in Counts._fields)) == counts_of(own)
        assert sum(steps["mentions"]) == len(posts)
        assert steps["scores"][-1] == row["image_score"] or (steps["scores"][-1], posts) == (None, [])


def check_opinions(selection, _):
    for row in label_rows(selection, 12):
        found = opened(selection, says=row["label"], polarity=row["sentiment"])
        assert (row["posts"], row["authors"]) == (len(found), len({each.post.person for each in found}))
        assert set() < set(row["examples"]) <= {each.post.id for each in found}
    for row in aspect_rows(selection, limit=25):
        assert row["posts"] == len(opened(selection, **{row["kind"]: row["aspect"]}))
    for node in neighbourhood(selection)["nodes"]:
        assert node["posts"] == len(opened(selection, **node["filter"]))


def check_people(selection, posts):
    rows = list(advocate_rows(selection))
    assert {(row["source"], row["author"]): row["posts"] for row in rows} == Counter(
        each.post.person for each in posts if each.post.author
    )
    assert list(advocate_rows(selection, limit=3)) == rows[:3]
    for row in rows[:3]:
        author = author_row(narrowed(selection, {"author": row["author"], "source": row["source"]}), 1000)
        assert (author["scores"], len(author["conversations"])) == ([row], row["posts"])
    assert sum(row["replies"] for row in stances_rows(selection)) == sum(bool(m.stance) for m in posts)


@pytest.mark.parametrize("check", [check_counts, check_steps, check_opinions, check_people])
@settings(max_examples=40)
@given(filters, periods)
@example([], Period())
def test_every_figure_opens_the_posts_that_it_counts(wall, check, criteria, period):
    store, cache = wall
    selection = narrowed(selected(store, "Brand1", cache=cache).during(period), dict(criteria))
    posts = [
        each
        for each in MENTIONS
        if each.brand == "Brand1"
        and each.key not in EXCLUDED
        and period.since_ms <= each.time_ms < period.until_ms
        if all(CRITERIA[criterion](each) for criterion in criteria)
    ]
    assert opened(selection) == posts
    check(selection, posts)


@pytest.mark.parametrize("criterion", CRITERIA, ids="=".join)
def test_each_filter_keeps_some_posts_and_not_all(wall, criterion):
    wanted = [each for each in MENTIONS if each.key not in EXCLUDED and CRITERIA[criterion](each)]
    assert opened(selected(wall[0]), **dict([criterion])) == wanted
    assert 0 < len(wanted) < 0.6 * len(MENTIONS)
