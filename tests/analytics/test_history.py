"""The image score from a store: its weights, and that only the final mentions count."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from goodword.analytics.formulas import history
from goodword.analytics.formulas.history import image_history
from goodword.analytics.formulas.image import image_at
from goodword.analytics.selection import Selection
from goodword.domain.times import DAY_MS, HOUR_MS
from goodword.exports.rows import export_rows
from goodword.store.sqlite import SqliteStore
from tests.store.samples import START_MS, judging, mention

ANSWERS = ("brands", "advocates", "stances", "labels", "aspects")
PHRASES = ["rude staff", "impolite crew", "slow app", "great app", "friendly staff", "fast delivery"]


def score(store):
    return image_at(image_history(store, "Acme")).score


def fans(count, after_ms=0):
    return [mention(f"fan{after_ms}-{n}", after_ms, author=f"fan{n}") for n in range(count)]


def test_one_author_weighs_two_posts_a_day_at_most(store):
    store.write([*fans(20), *(mention(n, n * 60_000, author="loud", label="negative") for n in range(600))])
    assert score(store) == round(500 * (1 + (20 - 2) / (22 + 5)))


def test_a_busy_day_is_weighed_by_the_hour_on_a_sample(store, monkeypatch):
    monkeypatch.setattr(history, "MAX_WEIGHED_TOGETHER", 100)
    store.write([*fans(300), *(mention(n, HOUR_MS, author="loud", label="negative") for n in range(400))])
    assert [(each.negative, each.positive) for each in history.weighed_hours(store, "Acme")] == [
        (0, 300),
        (8, 0),
    ]


def test_a_post_with_the_leading_label_weighs_twice_as_much(store):
    store.write([*fans(10), *(judging(n, "rude staff") for n in range(10))])
    assert score(store) == round(500 * (1 - (20 / 3) / 25))


def test_what_moved_it_names_the_labels_that_pulled_its_way(store):
    today = ["lost parcel"] * 6 + ["slow app"] * 2 + ["great coffee"] * 2
    store.write([*fans(40), *(judging(n, phrase, after_ms=3 * DAY_MS) for n, phrase in enumerate(today))])
    (row,) = export_rows(store, "brands")
    assert [(each["label"], each["posts"]) for each in row["moved_by"]] == [
        ("lost parcel", 6),
        ("slow app", 2),
    ]
    assert abs(sum(each["points"] for each in row["moved_by"]) - row["change"]) < 0.2
    assert row["change"] < -100
    (before,) = export_rows(store, "brands", Selection(until_ms=START_MS + DAY_MS))
    assert (before["mentions"], before["change"]) == (40, None)
    assert before["image_score"] == row["image_score"] - row["change"]


def test_only_a_changed_day_is_read_again(store, monkeypatch):
    store.write([*fans(2), *fans(2, DAY_MS)])
    score(store)
    store.write([mention("late", DAY_MS)])
    asked, read = [], store.mentions
    monkeypatch.setattr(store, "mentions", lambda query: asked.append(query.since_ms) or read(query))
    score(store)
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
    with (
        TemporaryDirectory() as folder,
        SqliteStore(Path(folder, "a")) as messy,
        SqliteStore(Path(folder, "b")) as tidy,
    ):
        tidy.write(clean)
        for put, delete in data.draw(st.permutations(writes)):
            messy.write(put, delete)
            # Whatever is remembered on the way must not outlast its mentions.
            score(messy)
        for what in ANSWERS:
            assert list(export_rows(messy, what)) == list(export_rows(tidy, what))
