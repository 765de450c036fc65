"""The evidence that recent minutes are more negative than chance and overdispersion explain.

Evidence is a log-likelihood ratio, in nats. It comes from the negative rate. Extra volume adds to
it only where the extra people are themselves negative, so a launch at the usual rate gives none.
"""

import math

import msgspec

from goodword.domain.times import MINUTE_MS

# Variances of log-odds and of log volume that no number of people averages away.
_MIN_RATE_VARIANCE = 0.004
_MIN_VOLUME_VARIANCE = 0.01
# Bursts of volume are common, so any volume is worth only a few nats, and never stands alone.
_VOLUME_WEIGHT = 1.6
_MAX_VOLUME_EVIDENCE = 2.6
_MAX_VOLUME_TO_RATE = 1.7
# A brand that is mostly criticised has little room to rise in rate, so its volume says more.
_VOLUME_GAIN_WITH_RATE = 1.5
_VOLUME_TO_RATE_GAIN = 8.0  # for each unit of rate above a half
# How far from the usual rate toward all-negative the extra people lie: no credit below, full above.
_MIN_EXTRA_NEGATIVITY, _FULL_EXTRA_NEGATIVITY = 0.16, 0.43

_DISPERSION_MEMORY_MINUTES = 3000.0
_DISPERSION_CLIP = 10.0


class Window(msgspec.Struct):
    """Exponentially decaying sums over the recent past."""

    memory_ms: int
    total: float = 0.0
    expected_total: float = 0.0
    scored: float = 0.0
    scored_squared_weights: float = 0.0
    negative: float = 0.0
    expected_negative: float = 0.0  # what the usual rate makes of those scored
    dispersion: float = 1.0  # the rate's variance in normal times, over that which chance explains
    dispersion_minutes: float = 30.0

    def decay(self, elapsed_ms: int, expected_total: float) -> None:
        kept = math.exp(-elapsed_ms / self.memory_ms)
        self.total *= kept
        self.expected_total = self.expected_total * kept + expected_total
        self.scored *= kept
        self.scored_squared_weights *= kept * kept
        self.negative *= kept
        self.expected_negative *= kept

    def add(self, total: float, scored: int, negative: int, rate: float) -> None:
        self.total += total
        self.scored += scored
        self.scored_squared_weights += scored
        self.negative += negative
        self.expected_negative += scored * rate

    def evidence(self, rate_variance: float, volume_variance: float, normal_ms: int) -> float:
        """Return the evidence of a crisis, given the forecasts' variances. Add someone scored first.

        `normal_ms` is how much the latest interval counts toward the dispersion: 0 during an incident.
        """
        rate = self.expected_negative / self.scored
        # Decayed sums stand for more people than they add up to.
        boost = min(self.scored / self.scored_squared_weights, 2.0)
        people = boost * self.scored
        llr = boost * binomial_llr(self.scored, self.negative, self.expected_negative)
        llr /= 1 + people * rate * (1 - rate) * (_MIN_RATE_VARIANCE + rate_variance)
        dispersion = max(self.dispersion, 1.0)
        if normal_ms:
            minutes = normal_ms / MINUTE_MS
            self.dispersion_minutes = min(self.dispersion_minutes, _DISPERSION_MEMORY_MINUTES) + minutes
            sample = min(2 * llr, _DISPERSION_CLIP * dispersion)
            self.dispersion += (sample - self.dispersion) * minutes / self.dispersion_minutes
        if self.negative <= self.expected_negative:
            return 0.0
        llr /= dispersion
        if self.total <= self.expected_total:
            return llr
        cap = llr * (_MAX_VOLUME_TO_RATE + _VOLUME_TO_RATE_GAIN * max(0.0, rate - 0.5))
        return llr + min(self._volume_evidence(rate, boost, volume_variance), cap)

    def _volume_evidence(self, rate: float, boost: float, variance: float) -> float:
        extra_scored = self.scored * (self.total - self.expected_total) / self.total
        negativity = (self.negative - self.expected_negative) / (extra_scored * (1 - rate))
        if negativity <= _MIN_EXTRA_NEGATIVITY:
            return 0.0
        volume = boost * poisson_llr(self.total, self.expected_total)
        volume /= 1 + boost * self.expected_total * (_MIN_VOLUME_VARIANCE + variance)
        credit = min(
            (negativity - _MIN_EXTRA_NEGATIVITY) / (_FULL_EXTRA_NEGATIVITY - _MIN_EXTRA_NEGATIVITY), 1.0
        )
        capped = min(_VOLUME_WEIGHT * math.log1p(volume), _MAX_VOLUME_EVIDENCE)
        return credit * capped * (1 + _VOLUME_GAIN_WITH_RATE * rate)


def binomial_llr(scored: float, negative: float, expected: float) -> float:
    """Return the binomial log-likelihood ratio of the observed rate against the expected."""
    others = scored - negative
    divergence = negative * math.log(negative / expected) if negative > 1e-9 else 0.0
    return divergence + (others * math.log(others / (scored - expected)) if others > 1e-9 else 0.0)


def poisson_llr(observed: float, expected: float) -> float:
    """Return the Poisson log-likelihood ratio of a count above zero against the expected."""
    return observed * math.log(observed / expected) - observed + expected
