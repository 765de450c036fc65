"""Tests the count detectors on simulated timelines of one brand."""

import math

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goodword.detection.counts import Counts
from goodword.detection.detectors import Detectors
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS

MONDAY_MS = 1_767_571_200_000
SPIKE, DIP, SURGE = "negative_spike", "reputation_dip", "volume_surge"
HOURLY_VOLUMES = [5, 100, 60_000]


class Brand:
    def __init__(self, posts_per_hour, rate=0.25, row_minutes=1, sensitivity=1.0, seed=0):
        self.posts_per_hour, self.rate, self.sensitivity = posts_per_hour, rate, sensitivity
        self.width_ms = row_minutes * MINUTE_MS
        self.random = np.random.default_rng(seed)
        self.detectors, self.now_ms, self.signals = Detectors(), MONDAY_MS, []

    def row(self, total, negative, scored=None):
        counts = Counts(self.now_ms, self.width_ms, total, total if scored is None else scored, negative)
        self.signals += self.detectors.step(counts, self.sensitivity)
        self.now_ms += self.width_ms

    def run(self, hours, volume=1.0, rate=None, angry_per_hour=0):
        """Simulate `hours`. A pair for `rate` is a drift. Angry people come on top, 90% negative."""
        rows, row_hours = round(hours * HOUR_MS / self.width_ms), self.width_ms / HOUR_MS
        rates = np.linspace(*np.broadcast_to(rate or self.rate, 2), rows)
        usual = self.random.poisson(self.posts_per_hour * volume * row_hours, rows)
        angry = self.random.poisson(angry_per_hour * row_hours, rows)
        negative = self.random.binomial(usual, rates) + self.random.binomial(angry, 0.9)
        for counts in zip((usual + angry).tolist(), negative.tolist(), strict=True):
            self.row(*counts)
        return self

    def crisis(self, hours=1):
        return self.run(hours, angry_per_hour=max(60, 3 * self.posts_per_hour))

    def of(self, kind):
        return [signal for signal in self.signals if signal.kind == kind]

    def changes(self, kind):
        return [signal.change for signal in self.of(kind) if signal.change != "escalated"]


@pytest.mark.parametrize("posts_per_hour", HOURLY_VOLUMES)
def test_a_crisis_is_one_early_spike_and_no_dip(posts_per_hour):
    brand = Brand(posts_per_hour).run(48)
    assert brand.signals == []
    onset_ms = brand.now_ms
    brand.crisis(2).run(24)
    opened, *_, resolved = brand.of(SPIKE)
    assert brand.changes(SPIKE) == ["opened", "resolved"]
    assert 0 <= opened.at_ms - onset_ms <= 20 * MINUTE_MS
    assert abs(opened.extent.since_ms - onset_ms) <= 15 * MINUTE_MS
    assert opened.extent.observed > 2 * opened.extent.expected
    assert resolved.severity == "critical"
    assert 2 * HOUR_MS < resolved.at_ms - onset_ms < 9 * HOUR_MS
    assert brand.of(DIP) == []


@pytest.mark.parametrize(
    ("kind", "hours", "anomaly", "ratio"),
    [
        (SPIKE, 0.25, {"rate": 0.75}, 3),
        (SPIKE, 30, {"rate": 0.5}, 2),
        (SURGE, 0.5, {"volume": 10}, 10),
        (DIP, 48, {"rate": (0.3, 0.45)}, 1.5),
    ],
)
def test_a_resolved_incidents_figures_leave_out_the_cooldown_that_ended_it(kind, hours, anomaly, ratio):
    brand = Brand(1200).run(96).run(hours, **anomaly)
    ended_ms = brand.now_ms
    resolved = brand.run(48).of(kind)[-1]
    assert resolved.change == "resolved"
    assert resolved.at_ms >= ended_ms + HOUR_MS
    assert resolved.extent.until_ms == pytest.approx(ended_ms, abs=2 * MINUTE_MS)
    assert resolved.extent.observed / resolved.extent.expected == pytest.approx(ratio, rel=0.15)


@pytest.mark.parametrize("row_minutes", [5, 60])
def test_wider_rows_show_a_crisis_too(row_minutes):
    brand = Brand(100, row_minutes=row_minutes).run(72).crisis(2).run(24)
    assert brand.changes(SPIKE) == ["opened", "resolved"]


@pytest.mark.parametrize(("posts_per_hour", "rate"), [(20, 0.6), (20, 0.7), (600, 0.8)])
def test_a_much_criticised_brand_can_still_have_a_crisis(posts_per_hour, rate):
    brand = Brand(posts_per_hour, rate).run(48).crisis(2).run(12)
    assert brand.changes(SPIKE) == ["opened", "resolved"]


def test_a_change_of_rate_needs_no_extra_volume():
    assert Brand(600).run(24).run(1, rate=0.6).run(6).changes(SPIKE) == ["opened", "resolved"]


# A brand that is both quiet and mostly criticised is left out: its launches can pass for crises, and the
# benchmark measures how often.
@pytest.mark.parametrize(
    ("posts_per_hour", "rate"), [(5, 0.25), (100, 0.25), (60_000, 0.25), (100, 0.7), (60_000, 0.7)]
)
def test_a_launch_at_the_usual_rate_is_only_a_surge(posts_per_hour, rate):
    brand = Brand(posts_per_hour, rate).run(48)
    launch_ms = brand.now_ms
    brand.run(3, volume=10).run(12)
    assert brand.changes(SURGE) == ["opened", "resolved"]
    assert brand.of(SURGE) == brand.signals
    assert abs(brand.signals[0].extent.since_ms - launch_ms) <= 20 * MINUTE_MS


def test_a_crisis_during_a_launch_is_dated_from_the_change_of_rate():
    brand = Brand(60_000).run(48).run(1, volume=10)
    onset_ms = brand.now_ms
    opened, *_ = brand.run(0.5, volume=10, rate=0.45).of(SPIKE)
    assert abs(opened.extent.since_ms - onset_ms) <= 5 * MINUTE_MS
    assert opened.extent.observed > 1.5 * opened.extent.expected


def test_unscored_people_make_a_surge_and_no_spike():
    brand = Brand(600).run(48)
    for _ in range(30):
        brand.row(200, 2, scored=10)
    assert {signal.kind for signal in brand.signals} == {SURGE}


def test_daily_and_weekly_seasonality_raises_nothing():
    brand = Brand(3000, row_minutes=5)
    for hour in range(14 * 24):
        weekend = 0.5 if hour // 24 % 7 >= 5 else 1
        brand.run(1, volume=weekend * math.exp(-1.2 * math.cos(hour / 24 * math.tau)))
    assert brand.signals == []
    assert brand.crisis().changes(SPIKE) == brand.changes(SURGE) == ["opened"]


def test_a_negative_hour_that_comes_every_day_is_learned():
    brand = Brand(600, row_minutes=5)
    for _ in range(8):
        brand.run(18).run(2, volume=2, rate=0.6).run(4)
    assert max(signal.at_ms for signal in brand.signals) < MONDAY_MS + 4 * DAY_MS
    brand.signals.clear()
    assert brand.run(6).run(2, volume=2, rate=0.6).changes(SPIKE) == ["opened"]


@pytest.mark.parametrize(("hours", "rate"), [(3, 0.6), (48, 0.42)])
def test_a_negative_time_that_comes_every_week_is_learned(hours, rate):
    brand = Brand(600, row_minutes=5)
    for _ in range(5):
        brand.run(100).run(hours, rate=rate).run(68 - hours)
    assert max(signal.at_ms for signal in brand.signals) < MONDAY_MS + 21 * DAY_MS
    brand.signals.clear()
    assert brand.crisis().changes(SPIKE) == ["opened"]


def test_two_crises_at_the_same_hour_do_not_hide_a_third():
    brand = Brand(100, row_minutes=5).run(48)
    for _ in range(3):
        brand.crisis(2).run(22)
    assert brand.changes(SPIKE) == ["opened", "resolved"] * 3


def test_a_cold_start_raises_nothing_and_a_busy_brand_learns_in_hours():
    brand = Brand(600).run(1).crisis(1)
    assert brand.detectors.learning
    assert brand.signals == []
    brand = Brand(600).run(3.1)
    assert not brand.detectors.learning
    assert brand.crisis().changes(SPIKE) == ["opened"]


def test_stray_old_posts_do_not_set_the_level():
    brand = Brand(0.05, rate=0.7).run(96).run(4, volume=2000)
    assert brand.detectors.baseline.people_per_hour == pytest.approx(100, rel=0.2)
    assert brand.run(68, volume=2000).signals == []
    assert brand.run(1, volume=2000, angry_per_hour=1000).changes(SPIKE) == ["opened"]


@pytest.mark.parametrize("stepped", [True, False])
def test_a_first_post_after_silence_raises_nothing(stepped):
    brand = Brand(5, rate=0.05).run(72)
    brand.run(20 if stepped else 0, volume=0)
    brand.now_ms += 0 if stepped else 30 * DAY_MS
    brand.row(1, 1)
    assert brand.run(6).signals == []
    assert brand.crisis().changes(SPIKE) == ["opened"]


@pytest.mark.parametrize("announced", [True, False])
@pytest.mark.parametrize("posts_per_hour", [100, 60_000])
def test_an_outage_and_its_catch_up_raise_nothing_and_spoil_nothing(posts_per_hour, announced):
    brand = Brand(posts_per_hour).run(48)
    brand.run(0 if announced else 8, volume=0)
    brand.now_ms += 8 * HOUR_MS if announced else 0
    brand.run(5 / 60, volume=1 + 8 * 12, rate=0.27).run(18)
    assert brand.signals == []
    assert brand.detectors.baseline.people_per_hour == pytest.approx(posts_per_hour, rel=0.2)
    assert brand.crisis().changes(SPIKE) == ["opened"]


def test_a_short_outage_is_not_the_end_of_a_crisis_but_a_long_gap_is():
    brand = Brand(600).run(48).crisis().run(2, volume=0).crisis()
    assert brand.changes(SPIKE) == ["opened"]
    brand.now_ms += 2 * DAY_MS
    brand.row(0, 0)
    assert brand.changes(SPIKE) == brand.changes(SURGE) == ["opened", "resolved"]


@pytest.mark.parametrize("posts_per_hour", HOURLY_VOLUMES)
def test_a_long_crisis_does_not_become_the_new_normal(posts_per_hour):
    brand = Brand(posts_per_hour, row_minutes=5).run(96).crisis(48)
    assert brand.changes(SPIKE) == ["opened"]
    brand.run(12).crisis().run(48)
    assert brand.changes(SPIKE) == ["opened", "resolved"] * 2
    assert brand.of(DIP) == []


@pytest.mark.parametrize("posts_per_hour", [100, 60_000])
def test_a_lasting_new_rate_is_accepted(posts_per_hour):
    brand = Brand(posts_per_hour, row_minutes=5).run(96).run(10 * 24, rate=0.6)
    assert brand.changes(SPIKE) == ["opened", "resolved"]
    assert brand.signals == brand.of(SPIKE)


@pytest.mark.parametrize("volume", [0.01, 3, 20])
def test_a_lasting_new_volume_is_accepted(volume):
    brand = Brand(1000, row_minutes=5).run(7 * 24).run(14 * 24, volume=volume)
    assert brand.changes(SURGE) == (["opened", "resolved"] if volume > 1 else [])
    assert brand.detectors.baseline.people_per_hour == pytest.approx(1000 * volume, rel=0.4)
    assert brand.run(1, volume=50 * volume).changes(SURGE)[-1:] == ["opened"]


@pytest.mark.parametrize("posts_per_hour", HOURLY_VOLUMES)
def test_a_slow_drift_is_one_dip_and_is_accepted_in_the_end(posts_per_hour):
    brand = Brand(posts_per_hour, row_minutes=5).run(7 * 24)
    drift_ms = brand.now_ms
    brand.run(48, rate=(0.25, 0.45)).run(14 * 24, rate=0.45)
    assert brand.changes(DIP) == ["opened", "resolved"]
    assert brand.signals == brand.of(DIP)
    assert drift_ms < brand.signals[0].at_ms < drift_ms + 4 * DAY_MS


def test_a_dip_ends_when_the_rate_recovers():
    brand = Brand(600, row_minutes=5).run(96).run(48, rate=(0.25, 0.45)).run(48)
    assert brand.changes(DIP) == ["opened", "resolved"]


def test_higher_sensitivity_alerts_sooner():
    brands = [Brand(100, sensitivity=value).run(12).run(3, angry_per_hour=100) for value in (0.5, 1, 2)]
    low, usual, high = (brand.of(SPIKE)[0].at_ms for brand in brands)
    assert high <= usual <= low
    assert high < low


def test_the_state_stays_small():
    brand = Brand(600, row_minutes=60).run(365 * 24)
    brand.width_ms = MINUTE_MS
    assert len(msgspec.json.encode(brand.run(5).detectors)) < 14_000


STRETCHES = st.tuples(
    st.integers(1, 60),
    st.sampled_from([MINUTE_MS, 5 * MINUTE_MS, HOUR_MS, DAY_MS]),
    st.sampled_from([0, 1, 7, 300, 10**9]),
    st.sampled_from([0, 0.01, 1, 1, 1]),
    st.sampled_from([0, 0.2, 0.5, 1]),
    st.sampled_from([0, 0, 0, 1, HOUR_MS, 400 * DAY_MS]),
)


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(st.lists(STRETCHES, min_size=4, max_size=14), st.sampled_from([0.01, 1, 100]))
def test_any_history_gives_orderly_incidents_and_survives_restarts(stretches, sensitivity):
    running, restarted, now_ms, last_change = Detectors(), Detectors(), 0, {}
    for rows, width_ms, total, scored_fraction, negative_rate, gap_ms in stretches:
        now_ms += gap_ms
        restarted = msgspec.json.decode(msgspec.json.encode(restarted), type=Detectors)
        assert restarted == running
        scored = math.ceil(total * scored_fraction)
        for _ in range(rows):
            counts = Counts(now_ms, width_ms, total, scored, round(scored * negative_rate))
            signals = running.step(counts, sensitivity)
            assert signals == restarted.step(counts, sensitivity)
            for signal in signals:
                before = last_change.get(signal.kind, "resolved")
                assert (signal.change == "opened") == (before == "resolved")
                assert signal.change != before
                assert signal.extent.since_ms <= signal.at_ms == now_ms
                assert signal.extent.since_ms < signal.extent.until_ms <= counts.end_ms
                assert signal.extent.observed > signal.extent.expected >= 0
                last_change[signal.kind] = signal.change
            now_ms += width_ms
