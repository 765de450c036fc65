from goodword.domain.alerts import Notice
from goodword.domain.posts import Post
from goodword.domain.sources import SourceHealth
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS
from goodword.sources.watermarks import WatermarkTracker
from tests.support import START_MS


def hear(pulse, now_ms, lag_ms=0, dated=True):
    pulse.hear([Post(key="1", id="1", text="", time_ms=now_ms - lag_ms, dated=dated)], now_ms)
    return told(pulse, now_ms)


def told(pulse, now_ms, **options):
    news = pulse.news(now_ms, **options)
    return [item.state for item in news if isinstance(item, SourceHealth)] + [
        item.change for item in news if isinstance(item, Notice)
    ]


def beating(gap_ms, lag_ms=0):
    pulse = WatermarkTracker("feed", lateness_ms=30 * SECOND_MS)
    for beat in range(-20, 1):
        hear(pulse, START_MS + beat * gap_ms, lag_ms)
    return pulse


def test_time_passes_in_silence():
    assert beating(SECOND_MS).until_ms(START_MS + 5 * MINUTE_MS) == START_MS + 270 * SECOND_MS


def test_a_piped_archive_keeps_its_own_time_whatever_a_stray_post_claims():
    pulse = beating(SECOND_MS, lag_ms=100 * DAY_MS)
    hear(pulse, START_MS, dated=False)
    assert pulse.until_ms(START_MS) == START_MS - 100 * DAY_MS - 30 * SECOND_MS
    assert told(pulse, START_MS + DAY_MS, ended=True) == ["ended"]


def test_a_busy_source_that_falls_silent_is_down_once_and_then_back():
    pulse = beating(SECOND_MS)
    assert told(pulse, START_MS + 9 * MINUTE_MS) == []
    assert told(pulse, START_MS + 11 * MINUTE_MS) == ["down", "opened"]
    assert told(pulse, START_MS + HOUR_MS) == []
    assert hear(pulse, START_MS + 2 * HOUR_MS) == ["reading", "resolved"]


def test_a_quiet_source_is_given_longer():
    assert told(beating(12 * MINUTE_MS), START_MS + 3 * HOUR_MS) == []


def test_a_live_source_that_ends_is_down():
    assert told(beating(SECOND_MS), START_MS, ended=True) == ["down", "opened"]
