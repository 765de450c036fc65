"""Event time from ticks. OLD is an archive's time, and NOW the time of day."""

from agents.clock import Clock, Limits
from agents.liveness import BrokerLiveness
from agents.outside import ExternalWatermarks
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS
from streams.messages import Watermark
from tests.support import START_MS, made_up_mention

OLD = START_MS
NOW = START_MS + 100 * DAY_MS


def tick(source, until_ms, at_ms=NOW, **more):
    return Watermark(source=source, until_ms=until_ms, at_ms=at_ms, **{"busy_ms": at_ms} | more)


def round_of(clock, now_ms=NOW, meanwhile=()):
    readings = clock.read(now_ms)
    for each in meanwhile:
        clock.hear(each)
    limits = clock.limits(readings, now_ms)
    clock.retire(readings, limits.old_ms, now_ms)
    return limits


def test_time_stands_still_in_a_cluster_that_has_heard_nothing():
    assert Clock().read(NOW) == {}


def test_an_archive_holds_old_brands_and_not_live_ones_until_it_ends():
    clock = Clock([tick("live", NOW), tick("archive", OLD)])
    assert round_of(clock) == Limits(live_ms=NOW, old_ms=OLD)
    clock.hear(tick("archive", OLD + DAY_MS, ended=True))
    assert round_of(clock) == Limits(NOW, NOW)
    assert list(clock.ticks) == ["live"]


def test_a_slow_live_source_holds_nothing():
    assert round_of(Clock([tick("live", NOW), tick("slow", NOW - 50 * MINUTE_MS)])) == Limits(NOW, NOW)


def test_ticks_that_come_during_a_round_wait_for_the_next():
    clock = Clock([tick("live", NOW), tick("archive", OLD)])
    assert round_of(clock, meanwhile=[tick("archive", OLD + DAY_MS, ended=True)]) == Limits(NOW, OLD)
    assert "archive" in clock.ticks


def test_an_archive_that_begins_during_a_round_is_not_passed():
    clock = Clock([tick("live", NOW)])
    assert round_of(clock, meanwhile=[tick("archive", OLD, ended=True)]) == Limits(NOW, 0)


def test_an_archive_that_has_ended_does_not_pass_an_older_one_fed_later():
    clock = Clock([tick("first", OLD + DAY_MS, ended=True)])
    round_of(clock)
    clock.hear(tick("second", OLD, ended=True))
    assert round_of(clock) == Limits(OLD, OLD)


def test_the_end_of_an_archive_is_kept_while_an_older_one_holds_it_back():
    clock = Clock([tick("newer", OLD + DAY_MS, ended=True), tick("older", OLD)])
    assert round_of(clock).old_ms == OLD
    clock.hear(tick("older", OLD + HOUR_MS, ended=True))
    assert round_of(clock).old_ms == OLD + DAY_MS
    assert not clock.ticks


def test_a_feed_that_was_killed_is_given_up():
    clock = Clock([tick("others", NOW, runs_on=True), tick("archive", OLD)])
    assert round_of(clock, NOW + 5 * MINUTE_MS).old_ms == NOW + 5 * MINUTE_MS
    assert list(clock.ticks) == ["others"]


def test_a_repeated_tick_turns_nothing_back():
    clock = Clock([tick("archive", OLD + DAY_MS)])
    clock.hear(tick("archive", OLD, NOW - 1000))
    assert round_of(clock).old_ms == OLD + DAY_MS


def test_no_tick_closes_the_future():
    assert round_of(Clock([tick("fast", NOW + DAY_MS)])) == Limits(NOW, NOW)


def test_other_producers_time_runs_on_from_their_newest_post():
    ticker = ExternalWatermarks(lateness_ms=30_000)
    undated = made_up_mention(2, time_ms=NOW, dated=False).post
    assert ticker.due([(undated, NOW)]) is None
    clock = Clock([ticker.due([(made_up_mention(1, time_ms=OLD).post, NOW), (undated, NOW)])])
    assert round_of(clock, NOW + 89_000).live_ms == OLD
    assert round_of(clock, NOW + 90_000).live_ms == OLD + MINUTE_MS


def test_steady_posts_need_few_ticks():
    ticker, sent = ExternalWatermarks(0), 0
    for now_ms in range(NOW, NOW + MINUTE_MS, 20):
        if due := ticker.due([(made_up_mention(1, time_ms=now_ms - now_ms % 70).post, now_ms)]):
            ticker.sent, sent = due, sent + 1
    assert sent == 6


def test_contact_counts_as_held_from_the_start_and_afresh_after_a_break():
    contact = BrokerLiveness(patience_s=10)
    assert contact.is_lost(0)
    contact.hear(0)
    assert contact.has_held_for(30, 1)
    assert contact.is_lost(11)
    for now_s in range(40, 66, 5):
        contact.hear(now_s)
    assert (contact.has_held_for(30, 69), contact.has_held_for(30, 70)) == (False, True)
