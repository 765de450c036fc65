"""Runs the detectors over series with known crises, and scores any detector's alerts on them."""

import bisect
import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchmarks.alerts.simulator import DAY_MINUTES, Series
from goodword.detection.backtest import backtest
from goodword.detection.counts import Kind
from goodword.detection.detectors import Detectors
from goodword.domain.times import MINUTE_MS

UNSCORED_MINUTES = 3 * DAY_MINUTES
CAUGHT_WITHIN_MINUTES = 120
CRISIS_MINUTES = 360


@dataclass(frozen=True)
class DrillScore:
    delays_minutes: list[float]  # one a crisis, infinite for a miss
    false_alerts: int
    brand_weeks: float

    @property
    def caught(self) -> float:
        return statistics.fmean(math.isfinite(delay) for delay in self.delays_minutes)

    @property
    def median_delay_minutes(self) -> float:
        return statistics.median(self.delays_minutes)

    @property
    def false_a_week(self) -> float:
        return self.false_alerts / self.brand_weeks


def alert_minutes(series: Series, sensitivity: float = 1.0) -> dict[Kind, list[int]]:
    """List the minutes of `series` that opened an incident, by kind."""
    opened: dict[Kind, list[int]] = {"negative_spike": [], "reputation_dip": [], "volume_surge": []}
    for signal, _ in backtest(series.intervals(), Detectors(), sensitivity):
        opened[signal.kind].append((signal.at_ms - series.start_ms) // MINUTE_MS)
    return opened


def score_drills(runs: Iterable[tuple[Series, Sequence[int]]]) -> DrillScore:
    """Score the minutes that raised an alert in each series. A delay runs to the end of that minute."""
    delays: list[float] = []
    false_alerts = minutes = 0
    for series, alerts in runs:
        minutes += len(series.total) - UNSCORED_MINUTES
        delay_by_onset = dict.fromkeys(series.onsets, math.inf)
        for alert in alerts:
            if alert < UNSCORED_MINUTES:
                continue
            begun = bisect.bisect_right(series.onsets, alert)
            onset = series.onsets[begun - 1] if begun else -CRISIS_MINUTES
            if alert - onset >= CRISIS_MINUTES:
                false_alerts += 1
            elif alert - onset < CAUGHT_WITHIN_MINUTES:
                delay_by_onset[onset] = min(delay_by_onset[onset], alert - onset + 1)
        delays += delay_by_onset.values()
    return DrillScore(delays, false_alerts, minutes / (7 * DAY_MINUTES))
