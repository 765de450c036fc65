"""`negative_spike`: far more negative people than the hour, the weekday and the volume explain."""

import math

import msgspec

from goodword.detection.baseline import Baseline
from goodword.detection.counts import Counts, Episode, Signal, mood_error, share_of
from goodword.detection.evidence import Window, count_divergence, share_divergence
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS

_THRESHOLD_NATS = 7.0
_SHORT_MEMORY_MS, _LONG_MEMORY_MS = 10 * MINUTE_MS, 30 * MINUTE_MS
# The short window gets more tries at the threshold.
_SHORT_WINDOW_WEIGHT = 0.9
_MIN_NEGATIVE = 3.5  # people, faded: so four in a few minutes
# Time to measure the brand's dispersion before trusting the evidence.
_PROBATION_MS = HOUR_MS

# Mood and pace wander for hours at a time. The spike is judged against their recent values, shrunk
# toward the forecast by this much information (people x share x (1 - share)) and this many people.
_MOOD_MEMORY_MS, _MOOD_SHRINKAGE = 65 * MINUTE_MS, 45.0
_PACE_MEMORY_MS, _PACE_SHRINKAGE = 110 * MINUTE_MS, 100.0
# Following the recent mood removes most of the forecast's own error.
_FORECAST_VARIANCE_LEFT = 0.28
# Unwatched, the log-odds stray by this variance within a few hours.
_STALE_VARIANCE, _STALE_AFTER_MS = 0.12, 3 * HOUR_MS

_ONSET_REACH_MS = 90 * MINUTE_MS
_MAX_ONSET_VOLUME_TO_MOOD = 3.0
_CRITICAL_RATIO, _CRITICAL_EXTRA_PEOPLE, _CRITICAL_AFTER_MS = 3.0, 30, 3 * HOUR_MS
# A spike is over once the share has stayed within this many log-odds of the usual for an hour, and enough
# people have posted to show it. If too few do, it is over after the longer wait.
_RECOVERED_LOG_ODDS, _RECOVERED_PEOPLE = 0.45, 2.0
_SHORTEST_CALM_MS, _LONGEST_CALM_MS = HOUR_MS, 4 * HOUR_MS
_STILL_ALARMING = 0.6
_ACCEPTED_AFTER_MS = 3 * DAY_MS


def _windows() -> tuple[Window, Window]:
    return Window(_SHORT_MEMORY_MS), Window(_LONG_MEMORY_MS)


class Spike(msgspec.Struct):
    """Opens on the evidence of either window, and freezes its idea of the usual until the spike is over."""

    episode: Episode = msgspec.field(default_factory=Episode)
    windows: tuple[Window, Window] = msgspec.field(default_factory=_windows)
    watched_ms: int = 0
    recent: list[tuple[int, int, int]] = []  # start_ms, scored, negative: for finding the onset
    mood_excess: float = 0.0
    mood_information: float = 0.0
    pace_observed: float = 0.0
    pace_expected: float = 0.0
    stale_variance: float = _STALE_VARIANCE
    # Since the onset of an open spike:
    scored: int = 0
    expected_at_volume: float = 0.0
    expected_at_hour: float = 0.0
    troubled_ms: int = 0  # when it last looked bad
    recovery: float = 0.0  # the people by whom it has looked better since

    @property
    def learning(self) -> bool:
        return self.watched_ms < _PROBATION_MS

    def step(self, counts: Counts, total: float, baseline: Baseline, sensitivity: float) -> Signal | None:
        """Take an interval, of whose people `total` are new rather than a source's backlog."""
        forecast = baseline.people_an_hour * counts.width_ms / HOUR_MS
        expected = forecast * (self.pace_observed + _PACE_SHRINKAGE) / (self.pace_expected + _PACE_SHRINKAGE)
        # A slow slide is a dip. Keep up with it, or its far end would look like a spike.
        forecast_log_odds = baseline.log_odds + baseline.slide
        log_odds = forecast_log_odds + self.mood_excess / (self.mood_information + _MOOD_SHRINKAGE)
        self._pass_time(counts.width_ms, expected)
        short, long = (
            self._weigh(counts, total, share_of(log_odds), baseline) if counts.scored else (0.0, 0.0)
        )
        threshold = _THRESHOLD_NATS / math.sqrt(sensitivity)
        if self.episode.severity:
            self._tally(counts.end_ms, counts.scored, counts.negative, share_of(log_odds), expected)
            return self._follow(counts, log_odds, short / threshold)

        self.pace_observed += total
        self.pace_expected += forecast
        if counts.scored:
            self._remember(counts, share_of(forecast_log_odds), forecast)
        if self.learning:
            self.watched_ms += counts.width_ms
            return None
        if max(short, long) > threshold and counts.negative and self.windows[1].negative > _MIN_NEGATIVE:
            return self._open(counts, share_of(log_odds), expected / counts.width_ms)
        return None

    def skip(self, elapsed_ms: int) -> None:
        """Let time pass unwatched."""
        stale_variance = self.stale_variance + _STALE_VARIANCE * elapsed_ms / _STALE_AFTER_MS
        self._pass_time(elapsed_ms, 0.0)
        self.stale_variance = min(stale_variance, _STALE_VARIANCE)
        self.troubled_ms += elapsed_ms  # an outage is not calm

    def has_lasted(self, now_ms: int) -> bool:
        """Whether an open spike has gone on so long that it is the brand's new level."""
        return self.episode.severity is not None and now_ms - self.episode.opened_ms >= _ACCEPTED_AFTER_MS

    def lasting_change(self) -> float:
        """The log-odds by which the open spike has exceeded the usual."""
        return mood_error(self.scored, self.episode.observed, self.expected_at_volume / self.scored)

    def resolve(self, at_ms: int) -> Signal:
        # What is left of this spike must not open the next.
        for window in self.windows:
            window.pass_time(DAY_MS, 0.0)
        self.stale_variance = _STALE_VARIANCE
        return self.episode.resolve("negative_spike", at_ms)

    def _pass_time(self, elapsed_ms: int, expected: float) -> None:
        short, long = self.windows
        short.pass_time(elapsed_ms, expected)
        long.pass_time(elapsed_ms, expected)
        kept = math.exp(-elapsed_ms / _MOOD_MEMORY_MS)
        self.mood_excess *= kept
        self.mood_information *= kept
        self.stale_variance *= kept * kept
        kept = math.exp(-elapsed_ms / _PACE_MEMORY_MS)
        self.pace_observed *= kept
        self.pace_expected *= kept

    def _weigh(self, counts: Counts, total: float, share: float, baseline: Baseline) -> tuple[float, float]:
        short, long = self.windows
        short.add(total, counts.scored, counts.negative, share)
        long.add(total, counts.scored, counts.negative, share)
        mood_variance = _FORECAST_VARIANCE_LEFT * baseline.mood_variance + self.stale_variance
        calm_ms = 0 if self.episode.severity else counts.width_ms
        return (
            _SHORT_WINDOW_WEIGHT * short.weigh(mood_variance, baseline.volume_variance, calm_ms),
            long.weigh(mood_variance, baseline.volume_variance, calm_ms),
        )

    def _remember(self, counts: Counts, forecast_share: float, forecast_total: float) -> None:
        # One crowded minute must not stand for the whole of the last hour.
        weight = 1 / (1 + counts.scored / (4 * forecast_total + 4))
        self.mood_excess += weight * (counts.negative - counts.scored * forecast_share)
        self.mood_information += weight * counts.scored * forecast_share * (1 - forecast_share)
        self.recent.append((counts.start_ms, counts.scored, counts.negative))
        while self.recent[0][0] <= counts.start_ms - _ONSET_REACH_MS:
            del self.recent[0]

    def _open(self, counts: Counts, share: float, people_a_ms: float) -> Signal | None:
        """Open from the likeliest onset: the interval since which the negative people are least expected."""
        onsets = []
        scored = negative = 0
        for start_ms, more_scored, more_negative in reversed(self.recent):
            scored += more_scored
            negative += more_negative
            if negative > scored * share:
                expected = people_a_ms * (counts.end_ms - start_ms)
                surprise = share_divergence(scored, negative, scored * share)
                if scored > expected:
                    # Capped, or the onset would reach back over any buzz that came before the crisis.
                    surprise += min(
                        count_divergence(scored, expected) / 2, _MAX_ONSET_VOLUME_TO_MOOD * surprise
                    )
                onsets.append((surprise, start_ms, scored, negative, expected))
        if not onsets:
            return None
        _, since_ms, scored, negative, expected = max(onsets)
        self.recent.clear()
        self.episode.restart(since_ms)
        self.scored, self.expected_at_volume, self.expected_at_hour = 0, 0.0, 0.0
        self._tally(counts.end_ms, scored, negative, share, expected)
        self.troubled_ms, self.recovery = counts.start_ms, 0.0
        return self.episode.open(
            "negative_spike", counts.start_ms, "critical" if self._grave() else "warning"
        )

    def _tally(self, until_ms: int, scored: int, negative: int, share: float, expected_total: float) -> None:
        self.scored += scored
        self.expected_at_volume += scored * share
        self.expected_at_hour += expected_total * share
        # Buzz raises what is expected, but the crisis itself must not: go by the people who are not negative.
        usual_odds = self.expected_at_volume / (self.scored - self.expected_at_volume)
        expected_by_others = (self.scored - self.episode.observed - negative) * usual_odds
        expected = min(self.expected_at_volume, max(self.expected_at_hour, expected_by_others))
        self.episode.add(until_ms, negative, expected - self.episode.expected)

    def _grave(self) -> bool:
        observed, expected = self.episode.observed, self.episode.expected
        return observed >= max(_CRITICAL_RATIO * expected, expected + _CRITICAL_EXTRA_PEOPLE)

    def _follow(self, counts: Counts, log_odds: float, alarm: float) -> Signal | None:
        """Escalate or resolve the open spike. `alarm` is the short window's evidence over the threshold."""
        now_ms = counts.start_ms
        self.recovery += counts.scored * share_of(log_odds + _RECOVERED_LOG_ODDS) - counts.negative
        if self.recovery < 0 or (alarm > _STILL_ALARMING and counts.negative):
            self.troubled_ms, self.recovery = now_ms, 0.0
            prolonged = alarm > 1 and now_ms - self.episode.opened_ms >= _CRITICAL_AFTER_MS
            if self.episode.severity == "warning" and (prolonged or self._grave()):
                return self.episode.escalate("negative_spike", now_ms)
        wait_ms = _SHORTEST_CALM_MS if self.recovery >= _RECOVERED_PEOPLE else _LONGEST_CALM_MS
        return self.resolve(now_ms) if now_ms - self.troubled_ms >= wait_ms else None
