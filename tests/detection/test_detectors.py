"""Timelines: a brand lives through a story, and the signals tell it."""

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
VOLUMES_AN_HOUR = [5, 100, 60_000]


class Brand:
    def __init__(self, posts_an_hour, rate=0.25, row_minutes=1, sensitivity=1.0, seed=0):
        self.posts_an_hour, self.rate, self.sensitivity = posts_an_hour, rate, sensitivity
        self.width_ms = row_minutes * MINUTE_MS
        self.random = np.random.default_rng(seed)
        self.detectors, self.now_ms, self.signals = Detectors(), MONDAY_MS, []

    def row(self, total, negative, scored=None):
        counts = Counts(self.now_ms, self.width_ms, total, total if scored is None else scored, negative)
        self.signals += self.detectors.step(counts, self.sensitivity)
        self.now_ms += self.width_ms

    def live(self, hours, volume=1.0, rate=None, angry_an_hour=0):
        """`rate` may be a pair, to slide from one to the other. Angry people come on top, 90% negative."""
        rows, row_hours = round(hours * HOUR_MS / self.width_ms), self.width_ms / HOUR_MS
        rates = np.linspace(*np.broadcast_to(rate or self.rate, 2), rows)
        usual = self.random.poisson(self.posts_an_hour * volume * row_hours, rows)
        angry = self.random.poisson(angry_an_hour * row_hours, rows)
        negative = self.random.binomial(usual, rates) + self.random.binomial(angry, 0.9)
        for counts in zip((usual + angry).tolist(), negative.tolist(), strict=True):
            self.row(*counts)
        return self

    def crisis(self, hours=1):
        return self.live(hours, angry_an_hour=max(60, 3 * self.posts_an_hour))

    def of(self, kind):
        return [signal for signal in self.signals if signal.kind == kind]

    def story(self, kind):
        return [signal.change for signal in self.of(kind) if signal.change != "escalated"]


@pytest.mark.parametrize("posts_an_hour", VOLUMES_AN_HOUR)
def test_a_crisis_is_one_early_spike_and_no_dip(posts_an_hour):
    brand = Brand(posts_an_hour).live(48)
    assert brand.signals == []
    onset_ms = brand.now_ms
    brand.crisis(2).live(24)
    opened, *_, resolved = brand.of(SPIKE)
    assert brand.story(SPIKE) == ["opened", "resolved"]
    assert 0 <= opened.at_ms - onset_ms <= 20 * MINUTE_MS
    assert abs(opened.extent.since_ms - onset_ms) <= 15 * MINUTE_MS
    assert opened.extent.observed > 2 * opened.extent.expected
    assert resolved.severity == "critical"
    assert 2 * HOUR_MS < resolved.at_ms - onset_ms < 9 * HOUR_MS
    assert brand.of(DIP) == []


@pytest.mark.parametrize(
    ("kind", "hours", "trouble", "ratio"),
    [
        (SPIKE, 0.25, {"rate": 0.75}, 3),
        (SPIKE, 30, {"rate": 0.5}, 2),
        (SURGE, 0.5, {"volume": 10}, 10),
        (DIP, 48, {"rate": (0.3, 0.45)}, 1.5),
    ],
)
def test_a_resolved_incidents_figures_leave_out_the_calm_that_ended_it(kind, hours, trouble, ratio):
    brand = Brand(1200).live(96).live(hours, **trouble)
    ended_ms = brand.now_ms
    resolved = brand.live(48).of(kind)[-1]
    assert resolved.change == "resolved"
    assert resolved.at_ms >= ended_ms + HOUR_MS
    assert resolved.extent.until_ms == pytest.approx(ended_ms, abs=2 * MINUTE_MS)
    assert resolved.extent.observed / resolved.extent.expected == pytest.approx(ratio, rel=0.15)


@pytest.mark.parametrize("row_minutes", [5, 60])
def test_wider_rows_show_a_crisis_too(row_minutes):
    brand = Brand(100, row_minutes=row_minutes).live(72).crisis(2).live(24)
    assert brand.story(SPIKE) == ["opened", "resolved"]


@pytest.mark.parametrize(("posts_an_hour", "rate"), [(20, 0.6), (20, 0.7), (600, 0.8)])
def test_a_much_criticised_brand_can_still_have_a_crisis(posts_an_hour, rate):
    brand = Brand(posts_an_hour, rate).live(48).crisis(2).live(12)
    assert brand.story(SPIKE) == ["opened", "resolved"]


def test_a_change_of_mood_needs_no_extra_volume():
    assert Brand(600).live(24).live(1, rate=0.6).live(6).story(SPIKE) == ["opened", "resolved"]


# A brand that is both quiet and mostly criticised is left out: its launches can pass for crises, and the
# benchmark measures how often.
@pytest.mark.parametrize(
    ("posts_an_hour", "rate"), [(5, 0.25), (100, 0.25), (60_000, 0.25), (100, 0.7), (60_000, 0.7)]
)
def test_a_launch_at_the_usual_mood_is_only_a_surge(posts_an_hour, rate):
    brand = Brand(posts_an_hour, rate).live(48)
    launch_ms = brand.now_ms
    brand.live(3, volume=10).live(12)
    assert brand.story(SURGE) == ["opened", "resolved"]
    assert brand.of(SURGE) == brand.signals
    assert abs(brand.signals[0].extent.since_ms - launch_ms) <= 20 * MINUTE_MS


def test_a_crisis_during_a_launch_is_dated_from_the_change_of_mood():
    brand = Brand(60_000).live(48).live(1, volume=10)
    onset_ms = brand.now_ms
    opened, *_ = brand.live(0.5, volume=10, rate=0.45).of(SPIKE)
    assert abs(opened.extent.since_ms - onset_ms) <= 5 * MINUTE_MS
    assert opened.extent.observed > 1.5 * opened.extent.expected


def test_unscored_people_make_a_surge_and_no_spike():
    brand = Brand(600).live(48)
    for _ in range(30):
        brand.row(200, 2, scored=10)
    assert {signal.kind for signal in brand.signals} == {SURGE}


def test_the_rhythm_of_days_and_weekends_raises_nothing():
    brand = Brand(3000, row_minutes=5)
    for hour in range(14 * 24):
        weekend = 0.5 if hour // 24 % 7 >= 5 else 1
        brand.live(1, volume=weekend * math.exp(-1.2 * math.cos(hour / 24 * math.tau)))
    assert brand.signals == []


def test_a_sour_hour_that_comes_every_day_is_learned():
    brand = Brand(600, row_minutes=5)
    for _ in range(8):
        brand.live(18).live(2, volume=2, rate=0.6).live(4)
    assert all(signal.at_ms < MONDAY_MS + 4 * DAY_MS for signal in brand.signals)
    brand.signals.clear()
    assert brand.live(6).live(2, volume=2, rate=0.6).story(SPIKE) == ["opened"]


@pytest.mark.parametrize(("hours", "rate"), [(3, 0.6), (48, 0.42)])
def test_a_sour_time_that_comes_every_week_is_learned(hours, rate):
    brand = Brand(600, row_minutes=5)
    for _ in range(5):
        brand.live(100).live(hours, rate=rate).live(68 - hours)
    assert all(signal.at_ms < MONDAY_MS + 21 * DAY_MS for signal in brand.signals)


def test_two_crises_at_the_same_hour_do_not_hide_a_third():
    brand = Brand(100, row_minutes=5).live(48)
    for _ in range(3):
        brand.crisis(2).live(22)
    assert brand.story(SPIKE) == ["opened", "resolved"] * 3


def test_a_cold_start_raises_nothing_and_a_busy_brand_learns_in_hours():
    brand = Brand(600).live(1).crisis(1)
    assert brand.detectors.learning
    assert brand.signals == []
    brand = Brand(600).live(3.1)
    assert not brand.detectors.learning
    assert brand.crisis().story(SPIKE) == ["opened"]


def test_stray_old_posts_do_not_set_the_level():
    brand = Brand(0.05, rate=0.7).live(96).live(72, volume=2000)
    assert brand.signals == []


@pytest.mark.parametrize("stepped", [True, False])
def test_a_first_post_after_silence_raises_nothing(stepped):
    brand = Brand(5, rate=0.05).live(72)
    brand.live(20 if stepped else 0, volume=0)
    brand.now_ms += 0 if stepped else 30 * DAY_MS
    brand.row(1, 1)
    assert brand.live(6).signals == []


@pytest.mark.parametrize("announced", [True, False])
@pytest.mark.parametrize("posts_an_hour", [100, 60_000])
def test_an_outage_and_its_catch_up_raise_nothing_and_spoil_nothing(posts_an_hour, announced):
    brand = Brand(posts_an_hour).live(48)
    brand.live(0 if announced else 8, volume=0)
    brand.now_ms += 8 * HOUR_MS if announced else 0
    brand.live(5 / 60, volume=1 + 8 * 12, rate=0.27).live(18)
    assert brand.signals == []
    assert brand.detectors.baseline.people_per_hour == pytest.approx(posts_an_hour, rel=0.2)
    assert brand.crisis().story(SPIKE) == ["opened"]


def test_a_short_outage_is_not_the_end_of_a_crisis_but_a_long_gap_is():
    brand = Brand(600).live(48).crisis().live(2, volume=0).crisis()
    assert brand.story(SPIKE) == ["opened"]
    brand.now_ms += 2 * DAY_MS
    brand.row(0, 0)
    assert brand.story(SPIKE) == brand.story(SURGE) == ["opened", "resolved"]


@pytest.mark.parametrize("posts_an_hour", VOLUMES_AN_HOUR)
def test_a_long_crisis_does_not_become_the_new_normal(posts_an_hour):
    brand = Brand(posts_an_hour, row_minutes=5).live(96).crisis(48)
    assert brand.story(SPIKE) == ["opened"]
    brand.live(12).crisis().live(48)
    assert brand.story(SPIKE) == ["opened", "resolved"] * 2
    assert brand.of(DIP) == []


@pytest.mark.parametrize("posts_an_hour", [100, 60_000])
def test_a_lasting_new_mood_is_accepted(posts_an_hour):
    brand = Brand(posts_an_hour, row_minutes=5).live(96).live(10 * 24, rate=0.6)
    assert brand.story(SPIKE) == ["opened", "resolved"]
    assert brand.signals == brand.of(SPIKE)


@pytest.mark.parametrize("volume", [0.01, 3, 20])
def test_a_lasting_new_volume_is_accepted(volume):
    brand = Brand(1000, row_minutes=5).live(7 * 24).live(14 * 24, volume=volume)
    assert brand.story(SURGE) == (["opened", "resolved"] if volume > 1 else [])
    assert brand.detectors.baseline.people_per_hour == pytest.approx(1000 * volume, rel=0.4)


@pytest.mark.parametrize("posts_an_hour", VOLUMES_AN_HOUR)
def test_a_slow_drift_is_one_dip_and_is_accepted_in_the_end(posts_an_hour):
    brand = Brand(posts_an_hour, row_minutes=5).live(7 * 24)
    drift_ms = brand.now_ms
    brand.live(48, rate=(0.25, 0.45)).live(14 * 24, rate=0.45)
    assert brand.story(DIP) == ["opened", "resolved"]
    assert brand.signals == brand.of(DIP)
    assert drift_ms < brand.signals[0].at_ms < drift_ms + 4 * DAY_MS


def test_a_dip_ends_when_the_mood_recovers():
    brand = Brand(600, row_minutes=5).live(96).live(48, rate=(0.25, 0.45)).live(48)
    assert brand.story(DIP) == ["opened", "resolved"]


def test_higher_sensitivity_alerts_sooner():
    brands = [Brand(100, sensitivity=value).live(12).live(3, angry_an_hour=100) for value in (0.5, 1, 2)]
    dull, usual, keen = (brand.of(SPIKE)[0].at_ms for brand in brands)
    assert keen <= usual <= dull
    assert keen < dull


def test_the_state_stays_small():
    brand = Brand(600, row_minutes=60).live(365 * 24)
    brand.width_ms = MINUTE_MS
    assert len(msgspec.json.encode(brand.live(5).detectors)) < 14_000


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
