"""The `negative_spike` detector: more negative people than the time and the volume explain."""

import math

import msgspec

from goodword.detection.baseline import Baseline
from goodword.detection.counts import Counts, Episode, Signal, log_odds_error, rate_of
from goodword.detection.evidence import Window, binomial_llr, poisson_llr
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS

_THRESHOLD_NATS = 7.0
_SHORT_MEMORY_MS, _LONG_MEMORY_MS = 10 * MINUTE_MS, 30 * MINUTE_MS
# The short window gets more tries at the threshold.
_SHORT_WINDOW_WEIGHT = 0.9
_MIN_NEGATIVE = 3.5  # people, decayed: so four in a few minutes
# Time to measure the brand's dispersion before trusting the evidence.
_WARM_UP_MS = HOUR_MS

# Rate and volume drift for hours at a time. The spike is judged against their recent values, shrunk
# toward the forecast by this much information (people x rate x (1 - rate)) and this many people.
_RATE_MEMORY_MS, _RATE_SHRINKAGE = 65 * MINUTE_MS, 45.0
_VOLUME_MEMORY_MS, _VOLUME_SHRINKAGE = 110 * MINUTE_MS, 100.0
# Following the recent rate removes most of the forecast's own error.
_FORECAST_VARIANCE_LEFT = 0.28
# Without data, the log-odds drift by this variance within a few hours.
_STALE_VARIANCE, _STALE_AFTER_MS = 0.12, 3 * HOUR_MS

_ONSET_LOOKBACK_MS = 90 * MINUTE_MS
_MAX_ONSET_VOLUME_TO_RATE = 3.0
_CRITICAL_RATIO, _CRITICAL_EXTRA_PEOPLE, _CRITICAL_AFTER_MS = 3.0, 30, 3 * HOUR_MS
# A spike is over once the rate has stayed within this many log-odds of the usual for an hour, and enough
# people have posted to show it. If too few do, it is over after the longer wait.
_RECOVERED_LOG_ODDS, _RECOVERED_PEOPLE = 0.45, 2.0
_MIN_COOLDOWN_MS, _MAX_COOLDOWN_MS = HOUR_MS, 4 * HOUR_MS
_STILL_ALARMING = 0.6
_ACCEPTED_AFTER_MS = 3 * DAY_MS


def _windows() -> tuple[Window, Window]:
    return Window(_SHORT_MEMORY_MS), Window(_LONG_MEMORY_MS)


class Spike(msgspec.Struct):
    """A likelihood-ratio test on two windows, whose expectation is frozen while a spike is open."""

    episode: Episode = msgspec.field(default_factory=Episode)
    windows: tuple[Window, Window] = msgspec.field(default_factory=_windows)
    warm_up_ms: int = 0
    recent: list[tuple[int, int, int]] = []  # start_ms, scored, negative: for finding the onset
    rate_excess: float = 0.0
    rate_information: float = 0.0
    volume_observed: float = 0.0
    volume_expected: float = 0.0
    stale_variance: float = _STALE_VARIANCE
    # Since the onset of an open spike:
    scored: int = 0
    expected_at_volume: float = 0.0
    expected_at_hour: float = 0.0
    last_anomalous_ms: int = 0
    recovery: float = 0.0  # the people by whom it has looked better since

    @property
    def learning(self) -> bool:
        return self.warm_up_ms < _WARM_UP_MS

    def step(self, counts: Counts, total: float, baseline: Baseline, sensitivity: float) -> Signal | None:
        """Process an interval, of whose people `total` are new rather than a source's backlog."""
        forecast = baseline.people_per_hour * counts.width_ms / HOUR_MS
        expected = (
            forecast * (self.volume_observed + _VOLUME_SHRINKAGE) / (self.volume_expected + _VOLUME_SHRINKAGE)
        )
        # A slow drift is a dip. Follow it, or its far end would look like a spike.
        forecast_log_odds = baseline.log_odds + baseline.drift
        log_odds = forecast_log_odds + self.rate_excess / (self.rate_information + _RATE_SHRINKAGE)
        self._decay(counts.width_ms, expected)
        short, long = (
            self._evidence(counts, total, rate_of(log_odds), baseline) if counts.scored else (0.0, 0.0)
        )
        threshold = _THRESHOLD_NATS / math.sqrt(sensitivity)
        if self.episode.severity:
            self._accumulate(counts.end_ms, counts.scored, counts.negative, rate_of(log_odds), expected)
            return self._escalate_or_resolve(counts, log_odds, short / threshold)

        self.volume_observed += total
        self.volume_expected += forecast
        if counts.scored:
            self._update_recent(counts, rate_of(forecast_log_odds), forecast)
        if self.learning:
            self.warm_up_ms += counts.width_ms
            return None
        if max(short, long) > threshold and counts.negative and self.windows[1].negative > _MIN_NEGATIVE:
            return self._open(counts, rate_of(log_odds), expected / counts.width_ms)
        return None

    def skip(self, elapsed_ms: int) -> None:
        """Advance over a gap in the data."""
        stale_variance = self.stale_variance + _STALE_VARIANCE * elapsed_ms / _STALE_AFTER_MS
        self._decay(elapsed_ms, 0.0)
        self.stale_variance = min(stale_variance, _STALE_VARIANCE)
        self.last_anomalous_ms += elapsed_ms  # an outage is no recovery

    def has_lasted(self, now_ms: int) -> bool:
        """Return whether an open spike has gone on so long that it is the brand's new level."""
        return self.episode.severity is not None and now_ms - self.episode.opened_ms >= _ACCEPTED_AFTER_MS

    def lasting_change(self) -> float:
        """Return the log-odds by which the open spike has exceeded the baseline."""
        return log_odds_error(self.scored, self.episode.observed, self.expected_at_volume / self.scored)

    def resolve(self, at_ms: int) -> Signal:
        # What is left of this spike must not open the next.
        for window in self.windows:
            window.decay(DAY_MS, 0.0)
        self.stale_variance = _STALE_VARIANCE
        return self.episode.resolve("negative_spike", at_ms)

    def _decay(self, elapsed_ms: int, expected: float) -> None:
        short, long = self.windows
        short.decay(elapsed_ms, expected)
        long.decay(elapsed_ms, expected)
        kept = math.exp(-elapsed_ms / _RATE_MEMORY_MS)
        self.rate_excess *= kept
        self.rate_information *= kept
        self.stale_variance *= kept * kept
        kept = math.exp(-elapsed_ms / _VOLUME_MEMORY_MS)
        self.volume_observed *= kept
        self.volume_expected *= kept

    def _evidence(self, counts: Counts, total: float, rate: float, baseline: Baseline) -> tuple[float, float]:
        short, long = self.windows
        short.add(total, counts.scored, counts.negative, rate)
        long.add(total, counts.scored, counts.negative, rate)
        rate_variance = _FORECAST_VARIANCE_LEFT * baseline.rate_variance + self.stale_variance
        normal_ms = 0 if self.episode.severity else counts.width_ms
        return (
            _SHORT_WINDOW_WEIGHT * short.evidence(rate_variance, baseline.volume_variance, normal_ms),
            long.evidence(rate_variance, baseline.volume_variance, normal_ms),
        )

    def _update_recent(self, counts: Counts, forecast_rate: float, forecast_total: float) -> None:
        # One crowded minute must not stand for the whole of the last hour.
        weight = 1 / (1 + counts.scored / (4 * forecast_total + 4))
        self.rate_excess += weight * (counts.negative - counts.scored * forecast_rate)
        self.rate_information += weight * counts.scored * forecast_rate * (1 - forecast_rate)
        self.recent.append((counts.start_ms, counts.scored, counts.negative))
        while self.recent[0][0] <= counts.start_ms - _ONSET_LOOKBACK_MS:
            del self.recent[0]

    def _open(self, counts: Counts, rate: float, people_per_ms: float) -> Signal | None:
        """Open a spike at the likeliest onset, since which the negative people are least expected."""
        onsets = []
        scored = negative = 0
        for start_ms, more_scored, more_negative in reversed(self.recent):
            scored += more_scored
            negative += more_negative
            if negative > scored * rate:
                expected = people_per_ms * (counts.end_ms - start_ms)
                llr = binomial_llr(scored, negative, scored * rate)
                if scored > expected:
                    # Capped, or the onset would reach back over any surge that came before the crisis.
                    llr += min(poisson_llr(scored, expected) / 2, _MAX_ONSET_VOLUME_TO_RATE * llr)
                onsets.append((llr, start_ms, scored, negative, expected))
        if not onsets:
            return None
        _, since_ms, scored, negative, expected = max(onsets)
        self.recent.clear()
        self.episode.restart(since_ms)
        self.scored, self.expected_at_volume, self.expected_at_hour = 0, 0.0, 0.0
        self._accumulate(counts.end_ms, scored, negative, rate, expected)
        self.last_anomalous_ms, self.recovery = counts.start_ms, 0.0
        return self.episode.open(
            "negative_spike", counts.start_ms, "critical" if self._is_critical() else "warning"
        )

    def _accumulate(
        self, until_ms: int, scored: int, negative: int, rate: float, expected_total: float
    ) -> None:
        self.scored += scored
        self.expected_at_volume += scored * rate
        self.expected_at_hour += expected_total * rate
        # A surge raises what is expected, but the crisis itself must not: go by those who are not negative.
        usual_odds = self.expected_at_volume / (self.scored - self.expected_at_volume)
        expected_by_others = (self.scored - self.episode.observed - negative) * usual_odds
        expected = min(self.expected_at_volume, max(self.expected_at_hour, expected_by_others))
        self.episode.add(until_ms, negative, expected - self.episode.expected)

    def _is_critical(self) -> bool:
        observed, expected = self.episode.observed, self.episode.expected
        return observed >= max(_CRITICAL_RATIO * expected, expected + _CRITICAL_EXTRA_PEOPLE)

    def _escalate_or_resolve(self, counts: Counts, log_odds: float, alarm: float) -> Signal | None:
        """Escalate or resolve the open spike. `alarm` is the short window's evidence over the threshold."""
        now_ms = counts.start_ms
        self.recovery += counts.scored * rate_of(log_odds + _RECOVERED_LOG_ODDS) - counts.negative
        if self.recovery < 0 or (alarm > _STILL_ALARMING and counts.negative):
            self.last_anomalous_ms, self.recovery = now_ms, 0.0
            prolonged = alarm > 1 and now_ms - self.episode.opened_ms >= _CRITICAL_AFTER_MS
            if self.episode.severity == "warning" and (prolonged or self._is_critical()):
                return self.episode.escalate("negative_spike", now_ms)
        wait_ms = _MIN_COOLDOWN_MS if self.recovery >= _RECOVERED_PEOPLE else _MAX_COOLDOWN_MS
        return self.resolve(now_ms) if now_ms - self.last_anomalous_ms >= wait_ms else None
