"""Tests detection on stored mentions. Two calm days come first: 15 posts an hour, a tenth negative."""

from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from goodword.analytics.alerts import alert_rows
from goodword.analytics.view import View
from goodword.config import Config
from goodword.config.alerts import Alerts
from goodword.config.brands import Brand
from goodword.domain.alerts import Alert, DetectorState, Notice
from goodword.domain.commands import Forget, Handle
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS
from goodword.incidents.service import DetectionService
from goodword.pipeline.commands import apply
from goodword.store.sqlite import SqliteStore
from tests.support import START_MS, made_up_mention

CRISIS_MS = START_MS + 2 * DAY_MS
END_MS = CRISIS_MS + 10 * HOUR_MS
CONFIG = Config(brands={"Acme": Brand(watchwords=("recall",))})
COMPLAINTS = [
    "my lost parcel {} is nowhere",
    "a lost parcel, no refund {}",
    "driver shrugged at lost parcel {}",
]
numbers = count()


def calm(since_ms=START_MS, until_ms=END_MS, negative_in=10, **fields):
    return [
        made_up_mention(next(numbers), "neutral" if step % negative_in else "negative", time_ms, **fields)
        for step, time_ms in enumerate(range(since_ms, until_ms, 4 * MINUTE_MS))
    ]


def crisis(since_ms=CRISIS_MS, **fields):
    return [
        replace(
            made_up_mention(
                next(numbers), time_ms=ms, **{"text": COMPLAINTS[step % 3].format(step)} | fields
            ),
            aspects=("parcel",),
        )
        for step, ms in enumerate(range(since_ms, since_ms + 30 * MINUTE_MS, 20_000))
    ]


def watch(store, mentions, until_ms=END_MS, config=CONFIG, now_ms=START_MS + 365 * DAY_MS):
    store.write(mentions)
    return DetectionService(store, config).advance(["Acme"], until_ms, now_ms)


def of_kind(store, kind="negative_spike"):
    return [alert for alert in store.scan(Alert) if alert.kind == kind]


def assert_a_later_crisis_is_raised(store, closed_ms, **fields):
    """Check that the detector is alive, so that its silence before `closed_ms` means something."""
    onset_ms = closed_ms + 6 * HOUR_MS
    watch(store, calm(closed_ms, onset_ms, **fields) + crisis(onset_ms, **fields), onset_ms + HOUR_MS)
    (spike,) = of_kind(store)
    assert spike.time_ms >= onset_ms


def test_a_crisis_is_one_incident_that_explains_itself(store):
    changes = [alert for alert in watch(store, calm() + crisis()) if alert.kind == "negative_spike"]
    assert (changes[0].state, changes[-1].state) == ("open", "resolved")
    assert any(alert.state != "resolved" and alert.observed > 70 for alert in changes), "kept up to date"
    (row,) = alert_rows(View(store), of_kind(store))
    assert CRISIS_MS <= changes[0].time_ms <= CRISIS_MS + 10 * MINUTE_MS
    assert row["observed"] > 3 * row["expected"]
    assert 90 <= row["authors"] == row["observed"] <= 92, "without the calm hour at its end"
    assert 30 * MINUTE_MS <= changes[-1].until_ms - CRISIS_MS < HOUR_MS
    assert (row["phrases"][0], row["aspects"]) == ("lost parcel", ["parcel"])
    assert len({post["text"].split()[0] for post in row["posts"]}) == 3


@pytest.mark.parametrize(
    "fields",
    [{"author": "pat"}, {"text": "Everyone should boycott Acme today"}, {"dated": False}],
    ids=["one author", "pasted copies", "stamped in the future"],
)
def test_what_is_no_crowd_raises_nothing(store, fields):
    assert watch(store, calm() + crisis(**fields)) == []
    assert_a_later_crisis_is_raised(store, END_MS)


def test_reposters_are_a_crowd_and_their_post_is_notable_once(store):
    watch(store, calm() + crisis(text="RT @pat: Everyone should boycott Acme today"))
    assert len(of_kind(store)) == 1
    assert [alert.explanation.reason for alert in of_kind(store, "notable_post")] == [
        "reposted by 50 people within an hour"
    ]


def test_a_cold_start_raises_nothing(store, tmp_path):
    assert watch(store, crisis(), CRISIS_MS + HOUR_MS) == []
    assert store.get(DetectorState, ["Acme"])["Acme"].learning
    with SqliteStore(tmp_path / "warmed up") as control:
        watch(control, calm(until_ms=CRISIS_MS) + crisis(), CRISIS_MS + HOUR_MS)
        assert len(of_kind(control)) == 1


def test_late_posts_raise_nothing(store):
    watch(store, calm())
    assert watch(store, crisis(), END_MS + HOUR_MS) == []
    assert_a_later_crisis_is_raised(store, END_MS + HOUR_MS)


def test_an_archive_that_is_imported_later_seeds_the_baseline(store):
    watch(store, calm(CRISIS_MS - 10 * MINUTE_MS, CRISIS_MS), CRISIS_MS)
    watch(store, calm(START_MS, CRISIS_MS - 12 * MINUTE_MS) + crisis())
    assert len(of_kind(store)) == 1


def test_a_change_of_model_raises_nothing(store, tmp_path):
    assert watch(store, calm(until_ms=CRISIS_MS) + calm(CRISIS_MS, negative_in=1, model="harsher")) == []
    with SqliteStore(tmp_path / "same model") as control:
        watch(control, calm(until_ms=CRISIS_MS) + calm(CRISIS_MS, negative_in=1))
        assert len(of_kind(control)) == 1


def test_a_crisis_after_a_change_of_model_is_raised(store):
    watch(store, calm(until_ms=CRISIS_MS) + calm(CRISIS_MS, negative_in=4, model="harsher"))
    assert_a_later_crisis_is_raised(store, END_MS, model="harsher")


def test_what_reprocess_added_raises_nothing(store):
    assert watch(store, calm() + [replace(each, reprocessed="added") for each in crisis()]) == []
    assert_a_later_crisis_is_raised(store, END_MS)


def test_a_crisis_that_reprocess_reread_with_another_model_is_still_raised(store):
    reread = [replace(each, reprocessed="reread") for each in crisis(model="newer")]
    watch(store, calm() + reread)
    assert len(of_kind(store)) == 1


def test_notable_posts_are_rate_limited(store):
    def at(minutes, **fields):
        return made_up_mention(next(numbers), time_ms=START_MS + minutes * MINUTE_MS, **fields)

    watch(
        store,
        [
            at(0, followers=2_000_000, label="positive"),
            at(1, followers=2_000_000),
            at(2, followers=3_000_000),
            at(3, text="Acme recalls its kettles", label="neutral"),
            at(90, followers=4_000_000),
            at(91, text="An Acme recall, again"),
        ],
    )
    assert [(alert.explanation.reason, alert.state) for alert in store.scan(Alert)] == [
        ("its author has 2,000,000 followers", "resolved"),
        ("has the watchword recall", "resolved"),
        ("its author has 4,000,000 followers", "resolved"),
    ]


def test_a_watchword_that_was_raised_hides_no_other_reason(store):
    posts = [
        {"text": "Acme lawsuit"},
        {"text": "Acme lawsuit, again", "followers": 2_000_000},
        {"text": "Another lawsuit: Acme is sued"},
        {"text": "Acme is sued, a lawsuit"},
    ]
    mentions = [
        made_up_mention(next(numbers), time_ms=START_MS + 2 * step * HOUR_MS, **fields)
        for step, fields in enumerate(posts)
    ]
    watch(store, mentions, config=Config(brands={"Acme": Brand(watchwords=("lawsuit", "sue"))}))
    assert [alert.explanation.reason for alert in store.scan(Alert)] == [
        "has the watchword lawsuit",
        "its author has 2,000,000 followers",
        "has the watchword sue",
    ]


def test_a_slow_slide_is_a_dip_with_the_score_before_and_after(store):
    slide_ms = START_MS + 10 * DAY_MS
    mentions = [
        made_up_mention(
            n, "negative" if n * 0.618 % 1 < 0.25 + 0.1 * max(ms - slide_ms, 0) / DAY_MS else "positive", ms
        )
        for n, ms in enumerate(range(START_MS, slide_ms + 2 * DAY_MS, MINUTE_MS))
    ]
    watch(store, mentions, slide_ms + 2 * DAY_MS)
    (dip,) = store.scan(Alert)
    assert dip.kind == "reputation_dip"
    assert dip.explanation.score_after < dip.explanation.score_before


@pytest.mark.parametrize(
    ("now_ms", "page_on_replay", "paged"),
    [(CRISIS_MS + HOUR_MS, False, True), (END_MS + DAY_MS, False, False), (END_MS + DAY_MS, True, True)],
)
def test_a_replay_pages_nobody_unless_asked(store, now_ms, page_on_replay, paged):
    watch(
        store,
        calm() + crisis(),
        CRISIS_MS + HOUR_MS,
        Config(alerts=Alerts(page_on_replay=page_on_replay)),
        now_ms,
    )
    assert of_kind(store)
    assert any(store.scan(Notice)) == paged


def test_handling_outlasts_detection_and_an_erased_post_is_not_quoted(store):
    watch(store, calm() + crisis(), CRISIS_MS + 15 * MINUTE_MS)
    apply(store, Handle(of_kind(store)[0].key, acknowledged=True))
    watch(store, [])
    (before,) = alert_rows(View(store), of_kind(store))
    apply(store, Forget(before["posts"][0]["author"]))
    (after,) = alert_rows(View(store), of_kind(store))
    assert (after["state"], after["acknowledged"], after["posts"]) == ("resolved", True, before["posts"][1:])


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sets(st.integers(-120, 240), max_size=8))
def test_restarts_at_any_minutes_give_the_same_alerts(tmp_path, minutes):
    mentions = calm() + crisis() + crisis(author="pat")
    with (
        SqliteStore(tmp_path / str(next(numbers))) as whole,
        SqliteStore(tmp_path / str(next(numbers))) as broken,
    ):
        watch(whole, mentions)
        for until_ms in [*(CRISIS_MS + minute * MINUTE_MS for minute in sorted(minutes)), END_MS]:
            watch(broken, [mention for mention in mentions if mention.time_ms < until_ms], until_ms)
        assert list(broken.scan(Alert)) == list(whole.scan(Alert)) != []
        assert list(broken.scan(DetectorState)) == list(whole.scan(DetectorState))
