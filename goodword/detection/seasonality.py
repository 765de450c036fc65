"""A seasonal model of a quantity for each hour of the week, learned an hour at a time."""

import math

import msgspec

HOURS_PER_WEEK = 168
# The effects lie in one flat list: the level, 24 hours of the day, 7 days, 168 hours of the week.
_LEVEL, _FIRST_HOUR, _FIRST_DAY, _FIRST_WEEK_HOUR = 0, 1, 25, 32
# An hour further than this many deviations from its forecast is an outlier, and is clipped.
_OUTLIER_DEVIATIONS = 2.0
# The fraction of its prior variance that an effect regains between visits, so that it never stops learning.
_FORGETTING = 0.01
# The bias is a running mean of errors, in which a noisy hour counts for less and pulls toward 0.
_BIAS_HOURS, _TRUSTED_NOISE, _BIAS_SHRINKAGE = 8, 0.3, 0.2
# Two crises at the same hour must not hide a third, so a recurring outlier is adopted in steps.
_MAX_RECURRING_STEP = 0.8
_MAX_RECURRING_VARIANCE = 0.1


class SeasonalVariances(msgspec.Struct, frozen=True):
    """The prior variance of each seasonal effect, on the model's scale."""

    level_per_hour: float
    hour: float
    day: float
    week_hour: float


class Seasonality(msgspec.Struct):
    """A level, plus effects of the hour, the weekday and the hour of the week, on a log or log-odds scale.

    A Kalman filter that ignores covariances shares each hour's error out among the four. Hours are
    numbered from the Unix epoch: no time zone is needed to see that a pattern repeats.
    """

    effects: list[float] = []
    variances: list[float] = []
    outliers: dict[int, float] = {}  # by effect: the error of its last visit, if that was an outlier
    bias: float = 0.0  # by how much the forecasts have recently fallen short

    @classmethod
    def starting_at(cls, level: float, variance: float, prior: SeasonalVariances) -> "Seasonality":
        variances = [variance] + [prior.hour] * 24 + [prior.day] * 7 + [prior.week_hour] * HOURS_PER_WEEK
        return cls([level] + [0.0] * (len(variances) - 1), variances)

    @property
    def level(self) -> float:
        return self.effects[_LEVEL]

    def forecast(self, hour: int) -> tuple[float, float]:
        """Return the expected value in that hour, and the variance of that estimate."""
        slots = _slots(hour)
        return sum(self.effects[slot] for slot in slots), sum(self.variances[slot] for slot in slots)

    def shift(self, change: float) -> None:
        """Accept a lasting new level."""
        self.effects[_LEVEL] += change
        self.outliers.clear()

    def learn(self, hour: int, error: float, noise: float, prior: SeasonalVariances) -> None:
        """Update the effects from an hour that lay `error` above its forecast, with variance `noise`."""
        slots = _slots(hour)
        variance = noise + sum(self.variances[slot] for slot in slots)
        limit = _OUTLIER_DEVIATIONS * math.sqrt(variance)
        error = max(-limit, min(error, limit))
        trust = min(1.0, _TRUSTED_NOISE / noise)
        self.bias += (error * trust - self.bias * min(1.0, trust + _BIAS_SHRINKAGE)) / _BIAS_HOURS
        regained = (
            prior.level_per_hour,
            prior.hour * _FORGETTING,
            prior.day * _FORGETTING / 24,
            prior.week_hour * _FORGETTING,
        )
        for slot, regain in zip(slots, regained, strict=True):
            own = self.variances[slot]
            # Rounded, to keep the stored state short.
            self.effects[slot] = round(self.effects[slot] + own * error / variance, 4)
            self.variances[slot] = round(own - own * own / variance + regain, 6)

    def adopt_if_recurring(
        self, hour: int, error: float, noise: float, *, alarmed: bool, daily: bool
    ) -> bool:
        """Adopt an outlier that comes twice running at one hour of the week or, if `daily`, of the day.

        Returns whether it did. An `alarmed` hour is already known to be odd, and needs no proof of its own.
        """
        _, hour_slot, _, week_slot = _slots(hour)
        limit = _OUTLIER_DEVIATIONS * math.sqrt(noise)
        outlier = error if abs(error) > limit else 0.0
        # While the level lags behind a drift, every hour is an outlier, and none is a daily pattern.
        stands_out = daily and abs(error - self.bias) > limit
        if self._adopt_if_repeated(hour_slot, outlier if stands_out else 0.0, noise):
            self.outliers.pop(week_slot, None)
            return True
        return self._adopt_if_repeated(week_slot, error if alarmed else outlier, noise)

    def _adopt_if_repeated(self, slot: int, outlier: float, noise: float) -> bool:
        previous = self.outliers.pop(slot, 0.0)
        step = 0.0
        if previous * outlier > 0:
            step = math.copysign(min(abs(previous), abs(outlier), _MAX_RECURRING_STEP), outlier)
            self.effects[slot] = round(self.effects[slot] + step, 4)
            # Twice may be chance: leave the effect quick to unlearn.
            self.variances[slot] = round(max(self.variances[slot], min(noise, _MAX_RECURRING_VARIANCE)), 6)
        if outlier != step:
            self.outliers[slot] = round(outlier - step, 4)
        return bool(step)


def _slots(hour: int) -> tuple[int, int, int, int]:
    week_hour = hour % HOURS_PER_WEEK
    return _LEVEL, _FIRST_HOUR + hour % 24, _FIRST_DAY + week_hour // 24, _FIRST_WEEK_HOUR + week_hour
