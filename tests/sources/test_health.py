from goodword.domain.alerts import Notice
from goodword.domain.times import MINUTE_MS
from goodword.sources.health import NetworkHealth
from tests.support import START_MS


def changes(health, minutes):
    updates = health.updates(START_MS + minutes * MINUTE_MS)
    return [each.change if isinstance(each, Notice) else each.state for each in updates]


def connected():
    health = NetworkHealth("bluesky", START_MS)
    assert health.until_ms(START_MS) == 0
    health.record_progress(START_MS)
    assert changes(health, 0) == ["reading", "resolved"]
    return health


def test_a_short_outage_shows_on_the_wall_holds_the_watermark_and_pages_nobody():
    health = connected()
    health.record_failure("lost", START_MS)
    assert (changes(health, 1), health.until_ms(START_MS + MINUTE_MS)) == (["down"], START_MS)
    health.record_progress(START_MS + MINUTE_MS)
    assert changes(health, 1) == ["reading"]


def test_an_outage_pages_once_and_holds_no_other_source_back():
    health = connected()
    for minutes, updates in ((0, ["down"]), (1, []), (2, ["opened"]), (9, [])):
        health.record_failure("lost", START_MS + minutes * MINUTE_MS)
        assert changes(health, minutes) == updates
    assert health.until_ms(START_MS + 9 * MINUTE_MS) is None
    health.record_progress(START_MS)
    assert changes(health, 10) == ["reading", "resolved"]
