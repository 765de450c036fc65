"""A brand's baseline: its expected volume and negative rate for each hour of the week."""

import math

import msgspec

from goodword.detection.counts import log_odds, log_odds_error, log_odds_variance, rate_of
from goodword.detection.seasonality import Seasonality, SeasonalVariances
from goodword.domain.alerts import Expected
from goodword.domain.times import DAY_MS, HOUR_MS

_VOLUME_PRIOR = SeasonalVariances(level_per_hour=0.0005, hour=0.3, day=0.01, week_hour=0.02)
_RATE_PRIOR = SeasonalVariances(level_per_hour=0.0002, hour=0.015, day=0.001, week_hour=0.002)
# The variances of an hour's log volume and log-odds beyond what sampling explains.
_VOLUME_OVERDISPERSION = 0.15
_RATE_OVERDISPERSION = 0.1
_ORDINARY_BIAS = 0.05

_MAX_DAILY_RECURRENCE_MS = 8 * HOUR_MS
_WARM_UP_MS = 2 * HOUR_MS
_WARM_UP_PEOPLE = 40


class Totals(msgspec.Struct):
    """Counts summed over a period."""

    width_ms: int = 0
    total: float = 0.0
    scored: int = 0
    negative: int = 0

    def add(self, width_ms: int, total: float, scored: int, negative: int) -> None:
        self.width_ms += width_ms
        self.total += total
        self.scored += scored
        self.negative += negative


class Baseline(msgspec.Struct):
    """The seasonality of volume and of the negative rate, and their forecast for the current hour.

    Each is None until the warm-up has given it a starting level.
    """

    volume: Seasonality | None = None
    negative_rate: Seasonality | None = None
    warm_up: Totals = msgspec.field(default_factory=Totals)
    hour: int = 0
    this_hour: Totals = msgspec.field(default_factory=Totals)
    people_per_hour: float = 0.0
    volume_variance: float = 0.0
    log_odds: float = 0.0
    rate_variance: float = 0.0
    drift: float = 0.0  # the log-odds by which a steady decline has outrun the forecast

    def begin_hour(self, hour: int) -> None:
        self.hour, self.this_hour = hour, Totals()
        if self.volume:
            log_volume, self.volume_variance = self.volume.forecast(hour)
            self.people_per_hour = math.exp(max(log_volume, -7.0))
        if self.negative_rate:
            self.log_odds, self.rate_variance = self.negative_rate.forecast(hour)
            self.drift = max(0.0, self.negative_rate.bias - _ORDINARY_BIAS)

    def expected(self, posts_per_person: float) -> Expected | None:
        """Return the forecast for the current hour, or None during the warm-up."""
        if not self.negative_rate:
            return None
        posts, rate = self.people_per_hour * posts_per_person, rate_of(self.log_odds)
        variance = self.volume_variance + _VOLUME_OVERDISPERSION
        rate_variance = (1 - rate) ** 2 * (self.rate_variance + _RATE_OVERDISPERSION)
        return Expected(
            *(round(each, 4) for each in (posts, variance, posts * rate, variance + rate_variance))
        )

    def learn_hour(self, spike_age_ms: int | None) -> None:
        """Learn from the hour so far. `spike_age_ms` is the age of a spike that touched it, if one did."""
        seen = self.this_hour
        if not seen.width_ms:
            return
        if self.volume and (spike_age_ms is None or spike_age_ms > DAY_MS):
            self._learn_volume(self.volume)
        if self.negative_rate and seen.scored:
            self._learn_rate(self.negative_rate, spike_age_ms)
        if not self.negative_rate:
            self._learn_first_levels()

    def _learn_volume(self, volume: Seasonality) -> None:
        expected = self.people_per_hour * self.this_hour.width_ms / HOUR_MS
        # Padded, because the logarithm of a small count is biased, and that of zero is undefined.
        error = math.log((self.this_hour.total + 2) / (expected + 2)) * (expected + 2) / expected
        noise = 1 / expected + _VOLUME_OVERDISPERSION
        volume.learn(self.hour, error, noise, _VOLUME_PRIOR)

    def _learn_rate(self, negative_rate: Seasonality, spike_age_ms: int | None) -> None:
        seen, rate = self.this_hour, rate_of(self.log_odds)
        error = log_odds_error(seen.scored, seen.negative, rate)
        noise = log_odds_variance(seen.scored, rate) + _RATE_OVERDISPERSION
        # A spike is learned only if it recurs at the same hour. Its own second day is no recurrence.
        alarmed, daily = spike_age_ms is not None, (spike_age_ms or 0) < _MAX_DAILY_RECURRENCE_MS
        adopted = negative_rate.adopt_if_recurring(self.hour, error, noise, alarmed=alarmed, daily=daily)
        if not alarmed and not adopted:
            negative_rate.learn(self.hour, error, noise, _RATE_PRIOR)

    def _learn_first_levels(self) -> None:
        seen, warm_up = self.this_hour, self.warm_up
        if warm_up.width_ms > _WARM_UP_MS and seen.total > 3 * warm_up.total and not self.volume:
            # Stray old posts, ahead of the real stream, say nothing of its volume.
            warm_up = self.warm_up = Totals()
        if seen.total or warm_up.total:
            warm_up.add(seen.width_ms, seen.total, seen.scored, seen.negative)
        if warm_up.width_ms < _WARM_UP_MS:
            return
        if not self.volume and warm_up.total >= _WARM_UP_PEOPLE:
            level = math.log(warm_up.total * HOUR_MS / warm_up.width_ms)
            self.volume = Seasonality.starting_at(level, _VOLUME_PRIOR.hour, _VOLUME_PRIOR)
        if self.volume and warm_up.scored >= _WARM_UP_PEOPLE:
            rate = (warm_up.negative + 1) / (warm_up.scored + 2)
            variance = log_odds_variance(warm_up.scored, rate) + _RATE_OVERDISPERSION / 2
            self.negative_rate = Seasonality.starting_at(log_odds(rate), variance, _RATE_PRIOR)
