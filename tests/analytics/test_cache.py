"""However mentions come and go, a wall's cache and the stored days give what a fresh store does."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.wall.made_up import END_MS, made_up_mention
from goodword.analytics import history
from goodword.analytics.brands import overview_rows, score_rows
from goodword.analytics.cache import Cache
from goodword.analytics.criteria import narrowed
from goodword.analytics.labels import label_rows
from goodword.analytics.neighbourhood import neighbourhood
from goodword.analytics.opinions import aspect_rows, emotion_rows, source_rows
from goodword.analytics.people import advocate_rows, stances_rows
from goodword.analytics.timeline import timeline
from goodword.analytics.view import View
from goodword.config import Config
from goodword.domain.commands import Amend
from goodword.domain.mentions import Removal
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS
from goodword.pipeline.commands import apply
from goodword.pipeline.commit import commit
from goodword.pipeline.retention import expire_old_records
from goodword.pipeline.scores import ScoreWriter
from tests.analytics.helpers import selected, store_of
from tests.store.samples import judging

QUESTIONS = (score_rows, label_rows, aspect_rows, emotion_rows, source_rows, advocate_rows, stances_rows)
# The second cuts an hour at each end.
CUT = {"since_ms": END_MS - 3 * DAY_MS + 20 * MINUTE_MS, "until_ms": END_MS - DAY_MS + 20 * MINUTE_MS}
REQUESTS = (({}, {}), (CUT, {}), (CUT, {"source": "x"}))


def results(store, period, criteria, cache=None):
    selection = narrowed(selected(store, cache=cache, **period), criteria)
    return {
        "overview": overview_rows(View(store, cache), Config()),
        **{question.__name__: list(question(selection)) for question in QUESTIONS},
        **{each.brand: (timeline(each, 360), neighbourhood(each)) for each in selection.each_brand()},
    }


def change(store, random, kind, written):
    """Make one change as the pipeline does, and return what it announces."""

    def some_time():
        return END_MS - random.randrange(6) * DAY_MS - random.randrange(-HOUR_MS, 2 * HOUR_MS)

    if kind == "write":
        numbers = range(len(written), len(written) + random.choice((1, 5, 60)))
        written += (new := [made_up_mention(random, n, some_time(), brands=2, people=5) for n in numbers])
        return commit(store, new)
    if kind == "expire":
        expire_old_records(store, Config(retention_days=random.randint(2, 5)), some_time())
        return []
    targets = random.sample(written, min(len(written), 3))
    if kind == "delete":
        return commit(store, list(map(Removal.of, targets)))
    verdicts = {"correct": ("negative", "neutral", "positive", None), "exclude": ("irrelevant",)}[kind]
    return [record for each in targets for record in apply(store, Amend(each.key, random.choice(verdicts)))]


# Each change comes with whether the monitor flushes its scores, and with what is then asked, if anything.
kinds = st.sampled_from(("write", "write", "correct", "exclude", "delete", "expire"))
steps = st.tuples(kinds, st.booleans(), st.sampled_from((None, *REQUESTS)))


@pytest.mark.slow
@pytest.mark.parametrize("busy_from", [history.MAX_WEIGHED_TOGETHER, 6], ids=["quiet days", "busy days"])
@settings(max_examples=20)
@given(st.integers(0, 1000), st.lists(steps, min_size=3, max_size=8))
def test_any_sequence_of_changes(busy_from, seed, steps):
    random, written, cache = Random(seed), [], Cache()
    with store_of() as store, pytest.MonkeyPatch.context() as patch:
        patch.setattr(history, "MAX_WEIGHED_TOGETHER", busy_from)
        scores = ScoreWriter(store)
        for kind, flushes, request in [("write", True, each) for each in REQUESTS] + steps:
            scores.note(change(store, random, kind, written))
            if flushes:
                scores.flush()
            if request:
                results(store, *request, cache)
        for request in random.sample(REQUESTS, len(REQUESTS)):
            with store_of(store.mentions(with_excluded=True)) as fresh:
                wanted = results(fresh, *request)
            for each in random.sample((cache, None), 2):
                assert results(store, *request, each) == wanted


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_write_during_a_request_leaves_nothing_wrong_in_the_cache(store, question):
    store.write([judging(n, "rude staff", stance="contradiction") for n in (1, 2)])
    cache, late = Cache(), judging(3, "great coffee", stance="entailment")
    wanted = list(question(selected(store)))
    overtaken = selected(store, "Acme", cache=cache)
    overtaken.days()
    store.write([late])
    list(question(overtaken))
    # The checksums are now those that the overtaken request read.
    store.write([], [late])
    assert list(question(selected(store, cache=cache))) == wanted


def test_a_result_is_made_once_for_as_long_as_its_days_stay_the_same(store, monkeypatch):
    store.write([judging(1, "rude staff")])
    first_day = {"cache": Cache(), "until_ms": judging(1, "rude staff").time_ms + DAY_MS}
    wanted = list(label_rows(selected(store, **first_day)))
    store.write([judging(2, "slow app", after_ms=DAY_MS)])
    monkeypatch.setattr(store, "columns", None)
    assert list(label_rows(selected(store, **first_day))) == wanted != []


def test_a_full_cache_drops_what_was_used_longest_ago():
    cache = Cache(max_bytes=10)
    for key, size in (("old", 4), ("used", 4), ("too large", 11), ("new", 4)):
        cache.put(key, key, size)
    assert list(map(cache.get, ("old", "used", "too large", "new"))) == [None, "used", None, "new"]
