from goodword.domain.alerts import Notice
from goodword.domain.times import MINUTE_MS
from goodword.sources.health import Health
from tests.support import START_MS


def told(health, minutes):
    news = health.news(START_MS + minutes * MINUTE_MS)
    return [each.change if isinstance(each, Notice) else each.state for each in news]


def connected():
    health = Health("bluesky", START_MS)
    assert health.until_ms(START_MS) == 0
    health.note_progress(START_MS)
    assert told(health, 0) == ["reading", "resolved"]
    return health


def test_a_blip_shows_on_the_wall_holds_time_and_pages_nobody():
    health = connected()
    health.note_trouble("lost", START_MS)
    assert (told(health, 1), health.until_ms(START_MS + MINUTE_MS)) == (["down"], START_MS)
    health.note_progress(START_MS + MINUTE_MS)
    assert told(health, 1) == ["reading"]


def test_an_outage_pages_once_and_holds_no_other_source_back():
    health = connected()
    for minutes, news in ((0, ["down"]), (1, []), (2, ["opened"]), (9, [])):
        health.note_trouble("lost", START_MS + minutes * MINUTE_MS)
        assert told(health, minutes) == news
    assert health.until_ms(START_MS + 9 * MINUTE_MS) is None
    health.note_progress(START_MS)
    assert told(health, 10) == ["reading", "resolved"]
