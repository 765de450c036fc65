"""Event time from watermarks. OLD is an archive's time, and NOW the time of day."""

from agents.clock import Limits, WatermarkTracker
from agents.liveness import BrokerLiveness
from goodword.domain.sources import Watermark
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS
from streams.watermarks import ExternalWatermarks
from tests.support import START_MS, made_up_mention

OLD = START_MS
NOW = START_MS + 100 * DAY_MS


def watermark(source, until_ms, at_ms=NOW, **more):
    return Watermark(source=source, until_ms=until_ms, at_ms=at_ms, **{"busy_ms": at_ms} | more)


def round_of(clock, now_ms=NOW, meanwhile=()):
    positions = clock.read(now_ms)
    for each in meanwhile:
        clock.update(each)
    limits = clock.limits(positions, now_ms)
    clock.retire(positions, limits.old_ms, now_ms)
    return limits


def test_time_stands_still_in_a_cluster_that_has_heard_nothing():
    assert WatermarkTracker().read(NOW) == {}


def test_an_archive_holds_old_brands_and_not_live_ones_until_it_ends():
    clock = WatermarkTracker([watermark("live", NOW), watermark("archive", OLD)])
    assert round_of(clock) == Limits(live_ms=NOW, old_ms=OLD)
    clock.update(watermark("archive", OLD + DAY_MS, ended=True))
    assert round_of(clock) == Limits(NOW, NOW)
    assert list(clock.watermarks) == ["live"]


def test_a_slow_live_source_holds_nothing():
    assert round_of(
        WatermarkTracker([watermark("live", NOW), watermark("slow", NOW - 50 * MINUTE_MS)])
    ) == Limits(NOW, NOW)


def test_watermarks_that_come_during_a_round_wait_for_the_next():
    clock = WatermarkTracker([watermark("live", NOW), watermark("archive", OLD)])
    assert round_of(clock, meanwhile=[watermark("archive", OLD + DAY_MS, ended=True)]) == Limits(NOW, OLD)
    assert "archive" in clock.watermarks


def test_an_archive_that_begins_during_a_round_is_not_passed():
    clock = WatermarkTracker([watermark("live", NOW)])
    assert round_of(clock, meanwhile=[watermark("archive", OLD, ended=True)]) == Limits(NOW, 0)


def test_an_archive_that_has_ended_does_not_pass_an_older_one_fed_later():
    clock = WatermarkTracker([watermark("first", OLD + DAY_MS, ended=True)])
    round_of(clock)
    clock.update(watermark("second", OLD, ended=True))
    assert round_of(clock) == Limits(OLD, OLD)


def test_the_end_of_an_archive_is_kept_while_an_older_one_holds_it_back():
    clock = WatermarkTracker([watermark("newer", OLD + DAY_MS, ended=True), watermark("older", OLD)])
    assert round_of(clock).old_ms == OLD
    clock.update(watermark("older", OLD + HOUR_MS, ended=True))
    assert round_of(clock).old_ms == OLD + DAY_MS
    assert not clock.watermarks


def test_a_feed_that_was_killed_is_given_up():
    clock = WatermarkTracker([watermark("others", NOW, runs_on=True), watermark("archive", OLD)])
    assert round_of(clock, NOW + 5 * MINUTE_MS).old_ms == NOW + 5 * MINUTE_MS
    assert list(clock.watermarks) == ["others"]


def test_a_repeated_watermark_turns_nothing_back():
    clock = WatermarkTracker([watermark("archive", OLD + DAY_MS)])
    clock.update(watermark("archive", OLD, NOW - 1000))
    assert round_of(clock).old_ms == OLD + DAY_MS


def test_no_watermark_closes_the_future():
    assert round_of(WatermarkTracker([watermark("fast", NOW + DAY_MS)])) == Limits(NOW, NOW)


def test_other_producers_time_runs_on_from_their_newest_post():
    emitter = ExternalWatermarks(lateness_ms=30_000)
    undated = made_up_mention(2, time_ms=NOW, dated=False).post
    assert emitter.due([(undated, NOW)]) is None
    clock = WatermarkTracker([emitter.due([(made_up_mention(1, time_ms=OLD).post, NOW), (undated, NOW)])])
    assert round_of(clock, NOW + 89_000).live_ms == OLD
    assert round_of(clock, NOW + 90_000).live_ms == OLD + MINUTE_MS


def test_steady_posts_need_few_watermarks():
    emitter, sent = ExternalWatermarks(0), 0
    for now_ms in range(NOW, NOW + MINUTE_MS, 20):
        if due := emitter.due([(made_up_mention(1, time_ms=now_ms - now_ms % 70).post, now_ms)]):
            emitter.sent, sent = due, sent + 1
    assert sent == 6


def test_liveness_counts_as_held_from_the_start_and_afresh_after_a_break():
    liveness = BrokerLiveness(timeout_s=10)
    assert liveness.is_lost(0)
    liveness.update(0)
    assert liveness.has_held_for(30, 1)
    assert liveness.is_lost(11)
    for now_s in range(40, 66, 5):
        liveness.update(now_s)
    assert (liveness.has_held_for(30, 69), liveness.has_held_for(30, 70)) == (False, True)
