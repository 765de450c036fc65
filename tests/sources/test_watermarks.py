from goodword.domain.alerts import Notice
from goodword.domain.posts import Post
from goodword.domain.sources import SourceHealth
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS
from goodword.sources.watermarks import WatermarkTracker
from tests.support import START_MS


def observe(tracker, now_ms, lag_ms=0, dated=True):
    tracker.observe([Post(key="1", id="1", text="", time_ms=now_ms - lag_ms, dated=dated)], now_ms)
    return changes(tracker, now_ms)


def changes(tracker, now_ms, **options):
    updates = tracker.updates(now_ms, **options)
    return [item.state for item in updates if isinstance(item, SourceHealth)] + [
        item.change for item in updates if isinstance(item, Notice)
    ]


def steady_tracker(gap_ms, lag_ms=0):
    tracker = WatermarkTracker("feed", lateness_ms=30 * SECOND_MS)
    for number in range(-20, 1):
        observe(tracker, START_MS + number * gap_ms, lag_ms)
    return tracker


def test_time_passes_in_silence():
    assert steady_tracker(SECOND_MS).until_ms(START_MS + 5 * MINUTE_MS) == START_MS + 270 * SECOND_MS


def test_a_piped_archive_keeps_its_own_time_whatever_a_stray_post_claims():
    tracker = steady_tracker(SECOND_MS, lag_ms=100 * DAY_MS)
    observe(tracker, START_MS, dated=False)
    assert tracker.until_ms(START_MS) == START_MS - 100 * DAY_MS - 30 * SECOND_MS
    assert changes(tracker, START_MS + DAY_MS, ended=True) == ["ended"]


def test_a_busy_source_that_falls_silent_is_down_once_and_then_back():
    tracker = steady_tracker(SECOND_MS)
    assert changes(tracker, START_MS + 9 * MINUTE_MS) == []
    assert changes(tracker, START_MS + 11 * MINUTE_MS) == ["down", "opened"]
    assert changes(tracker, START_MS + HOUR_MS) == []
    assert observe(tracker, START_MS + 2 * HOUR_MS) == ["reading", "resolved"]


def test_a_quiet_source_is_given_longer():
    assert changes(steady_tracker(12 * MINUTE_MS), START_MS + 3 * HOUR_MS) == []


def test_a_live_source_that_ends_is_down():
    assert changes(steady_tracker(SECOND_MS), START_MS, ended=True) == ["down", "opened"]
