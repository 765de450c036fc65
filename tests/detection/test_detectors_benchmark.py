"""The benchmark's scoring, and the figures that the docs promise."""

import math

import pytest

from benchmarks.alerts.datasets import read_drills, score_nab
from benchmarks.alerts.drills import alert_minutes, score_drills
from benchmarks.alerts.nab import score_series
from benchmarks.alerts.simulator import Series
from tests.support import dataset


def test_drill_alerts_are_caught_late_or_false():
    series = Series("made up", 0, [0] * 14_400, [0] * 14_400, onsets=[5000, 7000, 9000])
    score = score_drills([(series, [4319, 4999, 5000, 5010, 7119, 9120, 9359, 9360])])
    assert score.delays_minutes == [1, 120, math.inf]
    assert score.false_a_week == 2


@pytest.mark.parametrize(
    ("detections", "expected"),
    [
        ([], 0),
        ([749], 0),  # on probation
        ([1000, 1050], 100),
        ([1050], 92.99),  # the scaled sigmoid is 0.848 halfway, against 0.987 at the start
        ([750, 1000], 94.5),
        ([1000, 1100], 99.86),  # just after a window, a false alert costs little
        ([1000, 5000], 94.5),
    ],
)
def test_nab_scores_follow_the_standard_profile(detections, expected):
    assert score_series(10_000, [(1000, 1099)], detections).normalised == pytest.approx(expected, abs=0.01)


@pytest.mark.datasets
def test_the_drills_are_caught_early_with_few_false_alerts():
    runs = [(series, alert_minutes(series)) for series in read_drills(dataset("crisis_drills"))]
    spikes = score_drills((series, alerts["negative_spike"]) for series, alerts in runs)
    dips = score_drills((series, alerts["reputation_dip"]) for series, alerts in runs)
    assert spikes.caught >= 0.92
    assert spikes.median_delay_minutes <= 20
    assert spikes.false_a_week <= 0.5
    assert dips.false_a_week * 30 / 7 < 1


@pytest.mark.datasets
def test_surges_beat_the_best_published_score_on_nabs_tweets():
    assert score_nab(dataset("nab_realtweets")).normalised > 82.4
