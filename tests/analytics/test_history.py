"""The image score from a store: its weights, and that only the final mentions count."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from goodword.analytics import history
from goodword.analytics.brands import score_rows
from goodword.analytics.cache import Cache
from goodword.analytics.criteria import narrowed
from goodword.analytics.history import History
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS
from goodword.exports.rows import EXPORTS
from goodword.pipeline.scores import ScoreWriter
from goodword.store.filters import ALL_TIME, LATEST_MS, conjunction
from tests.analytics.helpers import selected, store_of
from tests.store.samples import START_MS, judging, mention

ANSWERS = ("brands", "advocates", "stances", "labels", "aspects")
PHRASES = ["rude staff", "impolite crew", "slow app", "great app", "friendly staff", "fast delivery"]


def score(store, at_ms=LATEST_MS, cache=None, **criteria):
    return History(narrowed(selected(store, cache=cache), criteria)).image("Acme", at_ms).score


def fans(count, after_ms=0):
    return [mention(f"fan{after_ms}-{n}", after_ms, author=f"fan{n}") for n in range(count)]


def test_one_author_weighs_two_posts_a_day_at_most(store):
    store.write([*fans(20), *(mention(n, n * 60_000, author="loud", label="negative") for n in range(600))])
    assert score(store) == round(500 * (1 + (20 - 2) / (22 + 5)))


def test_a_busy_day_is_weighed_by_the_hour_on_a_sample(store, monkeypatch):
    monkeypatch.setattr(history, "MAX_WEIGHED_TOGETHER", 100)
    store.write([*fans(300), *(mention(n, HOUR_MS, author="loud", label="negative") for n in range(400))])
    (day,) = History(selected(store)).days("Acme", ALL_TIME)
    assert [hour.weights for hour in day.hours] == [(0, 0, 300), (8, 0, 0)]


def test_a_day_that_grows_during_a_request_is_weighed_once(store, monkeypatch):
    store.write(fans(3))
    weighed, weigh = [], history._weighed

    def weigh_after_a_write(*arguments):
        weighed.append(store.write(fans(1, 1 + len(weighed))))
        return weigh(*arguments)

    monkeypatch.setattr(history, "_weighed", weigh_after_a_write)
    list(score_rows(selected(store)))
    assert len(weighed) == 1


def test_a_post_with_the_leading_label_weighs_twice_as_much(store):
    store.write([*fans(10), *(judging(n, "rude staff") for n in range(10))])
    assert score(store) == round(500 * (1 - (20 / 3) / 25))


def test_what_moved_it_names_the_labels_that_pulled_its_way(store):
    today = ["lost parcel"] * 6 + ["slow app"] * 2 + ["great coffee"] * 2
    store.write([*fans(40), *(judging(n, phrase, after_ms=3 * DAY_MS) for n, phrase in enumerate(today))])
    (row,) = score_rows(selected(store))
    assert [(each["label"], each["posts"]) for each in row["moved_by"]] == [
        ("lost parcel", 6),
        ("slow app", 2),
    ]
    assert abs(sum(each["points"] for each in row["moved_by"]) - row["change"]) < 0.2
    assert row["change"] < -100
    (before,) = score_rows(selected(store, until_ms=START_MS + DAY_MS))
    assert (before["mentions"], before["change"]) == (40, None)
    assert before["image_score"] == row["image_score"] - row["change"]


def test_a_cut_hour_and_a_filter_give_each_post_the_mean_weight_of_its_hour_and_sentiment(store):
    # Eight posts share a weight of 2, and with two others that makes ten posts of 0.4.
    loud = [mention(n, n * MINUTE_MS, author="loud", label="negative") for n in range(8)]
    store.write([*loud, *(mention(n, n * MINUTE_MS, author=f"a{n}", label="negative") for n in (40, 50))])
    assert score(store) == round(500 * (1 - 4 / 9))
    assert score(store, START_MS + 5 * MINUTE_MS) == round(500 * (1 - 2 / 7))
    assert score(store, author="a40") == round(500 * (1 - 0.4 / 5.4))


@pytest.mark.parametrize("cache", [Cache(), None], ids=["on a wall", "after the monitor's flush"])
def test_only_a_changed_day_is_weighed_again(store, monkeypatch, cache):
    store.write([*fans(2), *fans(2, DAY_MS)])
    if cache:
        score(store, cache=cache)
    else:
        ScoreWriter(store).rebuild()
    store.write([mention("late", DAY_MS)])
    asked, read = [], store.columns

    def columns(filter_, *arguments):
        asked.append(conjunction(filter_).period.since_ms)
        return read(filter_, *arguments)

    monkeypatch.setattr(store, "columns", columns)
    score(store, cache=cache)
    assert asked == [START_MS + DAY_MS]


versions = st.tuples(st.sampled_from(PHRASES), st.sampled_from([None, "entailment", "contradiction"]))
stories = st.tuples(
    st.sampled_from("abcd"), st.integers(0, 2), st.lists(versions, min_size=1, max_size=3), st.booleans()
)


@settings(max_examples=25)
@given(st.lists(stories, max_size=12), st.data())
def test_edits_deletions_and_duplicates_in_any_order_give_the_clean_streams_answers(stories, data):
    writes, clean = [], []
    for number, (author, step, edits, deleted) in enumerate(stories):
        revised = [
            replace(
                judging(number, phrase, after_ms=step * 13 * HOUR_MS, author=author),
                stance=stance,
                revision=revision,
            )
            for revision, (phrase, stance) in enumerate(edits)
        ]
        writes += 2 * ([([each], []) for each in revised] + [([], revised[:1])] * deleted)
        clean += [] if deleted else revised[-1:]
    with store_of() as messy, store_of(clean) as tidy:
        cache = Cache()
        for put, delete in data.draw(st.permutations(writes)):
            messy.write(put, delete)
            # Whatever is remembered on the way must not outlast its mentions.
            list(score_rows(selected(messy, cache=cache)))
        for what in ANSWERS:
            assert list(EXPORTS[what](selected(messy, cache=cache))) == list(EXPORTS[what](selected(tidy)))
