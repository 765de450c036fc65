"""Weighs the last few minutes: are they more negative than chance and the brand's usual unrest allow?

Evidence is a log-likelihood ratio, in nats. It comes from the negative *share*. Extra volume adds to
it only where the extra people are themselves negative, so a launch at the usual mood gives none.
"""

import math

import msgspec

from goodword.domain.times import MINUTE_MS

# Variances of log-odds and of log volume that no number of people averages away.
_MIN_MOOD_VARIANCE = 0.004
_MIN_VOLUME_VARIANCE = 0.01
# Buzz is common, so even an impossible volume is worth only a few nats, and never stands alone.
_VOLUME_WEIGHT = 1.6
_MAX_VOLUME_EVIDENCE = 2.6
_MAX_VOLUME_TO_MOOD = 1.7
# A brand that is mostly criticised has little room to rise in share, so its volume says more.
_VOLUME_GAIN_WITH_SHARE = 1.5
_VOLUME_TO_MOOD_GAIN = 8.0  # for each unit of share above a half
# How far from the usual share toward all-negative the extra people lie: no credit below, full above.
_SOUR_FROM, _SOUR_FULLY = 0.16, 0.43

_DISPERSION_MEMORY_MINUTES = 3000.0
_DISPERSION_CLIP = 10.0


class Window(msgspec.Struct):
    """Sums over the recent past, in which a post fades exponentially with its age."""

    memory_ms: int
    total: float = 0.0
    expected_total: float = 0.0
    scored: float = 0.0
    scored_squared_weights: float = 0.0
    negative: float = 0.0
    expected_negative: float = 0.0  # what the usual share makes of those scored
    dispersion: float = 1.0  # the share's variance in calm times, over that which chance explains
    dispersion_minutes: float = 30.0

    def pass_time(self, elapsed_ms: int, expected_total: float) -> None:
        kept = math.exp(-elapsed_ms / self.memory_ms)
        self.total *= kept
        self.expected_total = self.expected_total * kept + expected_total
        self.scored *= kept
        self.scored_squared_weights *= kept * kept
        self.negative *= kept
        self.expected_negative *= kept

    def add(self, total: float, scored: int, negative: int, share: float) -> None:
        self.total += total
        self.scored += scored
        self.scored_squared_weights += scored
        self.negative += negative
        self.expected_negative += scored * share

    def weigh(self, mood_variance: float, volume_variance: float, calm_ms: int) -> float:
        """The evidence of a crisis, given the forecasts' variances. Call it after adding someone scored.

        `calm_ms` is how much the latest interval counts toward the dispersion: 0 during an incident.
        """
        share = self.expected_negative / self.scored
        # Faded sums stand for more people than they add up to.
        boost = min(self.scored / self.scored_squared_weights, 2.0)
        people = boost * self.scored
        mood = boost * share_divergence(self.scored, self.negative, self.expected_negative)
        mood /= 1 + people * share * (1 - share) * (_MIN_MOOD_VARIANCE + mood_variance)
        dispersion = max(self.dispersion, 1.0)
        if calm_ms:
            minutes = calm_ms / MINUTE_MS
            self.dispersion_minutes = min(self.dispersion_minutes, _DISPERSION_MEMORY_MINUTES) + minutes
            sample = min(2 * mood, _DISPERSION_CLIP * dispersion)
            self.dispersion += (sample - self.dispersion) * minutes / self.dispersion_minutes
        if self.negative <= self.expected_negative:
            return 0.0
        mood /= dispersion
        if self.total <= self.expected_total:
            return mood
        most = mood * (_MAX_VOLUME_TO_MOOD + _VOLUME_TO_MOOD_GAIN * max(0.0, share - 0.5))
        return mood + min(self._weigh_volume(share, boost, volume_variance), most)

    def _weigh_volume(self, share: float, boost: float, variance: float) -> float:
        extra_scored = self.scored * (self.total - self.expected_total) / self.total
        sourness = (self.negative - self.expected_negative) / (extra_scored * (1 - share))
        if sourness <= _SOUR_FROM:
            return 0.0
        volume = boost * count_divergence(self.total, self.expected_total)
        volume /= 1 + boost * self.expected_total * (_MIN_VOLUME_VARIANCE + variance)
        credit = min((sourness - _SOUR_FROM) / (_SOUR_FULLY - _SOUR_FROM), 1.0)
        evidence = min(_VOLUME_WEIGHT * math.log1p(volume), _MAX_VOLUME_EVIDENCE)
        return credit * evidence * (1 + _VOLUME_GAIN_WITH_SHARE * share)


def share_divergence(scored: float, negative: float, expected: float) -> float:
    """The binomial log-likelihood ratio of the share seen against the share expected."""
    others = scored - negative
    divergence = negative * math.log(negative / expected) if negative > 1e-9 else 0.0
    return divergence + (others * math.log(others / (scored - expected)) if others > 1e-9 else 0.0)


def count_divergence(observed: float, expected: float) -> float:
    """The Poisson log-likelihood ratio of a count above zero against the count expected."""
    return observed * math.log(observed / expected) - observed + expected
