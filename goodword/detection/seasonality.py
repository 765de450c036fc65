"""A quantity's usual value for each hour of the week, learned an hour at a time."""

import math

import msgspec

HOURS_A_WEEK = 168
# The effects lie in one flat list: the level, 24 hours of the day, 7 days, 168 hours of the week.
_LEVEL, _FIRST_HOUR, _FIRST_DAY, _FIRST_WEEK_HOUR = 0, 1, 25, 32
# An hour further than this many deviations from its forecast is a surprise, and moves the effects no more.
_SURPRISE_DEVIATIONS = 2.0
# The share of its starting variance that an effect regains between visits, so that it never stops learning.
_FORGETTING = 0.01
# The lag is a running mean of errors, in which a noisy hour counts for less and pulls toward 0.
_LAG_HOURS, _TRUSTED_NOISE, _LAG_SHRINKAGE = 8, 0.3, 0.2
# Two crises at the same hour must not hide a third, so a habit is adopted in steps.
_LARGEST_HABIT_STEP = 0.8
_MAX_HABIT_VARIANCE = 0.1


class Spread(msgspec.Struct, frozen=True):
    """How much each part of a rhythm is expected to vary, as variances on the rhythm's scale."""

    level_an_hour: float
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
    surprises: dict[int, float] = {}  # by effect: the error of its last visit, if that was a surprise
    lag: float = 0.0  # by how much the forecasts have lately fallen short

    @classmethod
    def starting_at(cls, level: float, variance: float, spread: Spread) -> "Seasonality":
        variances = [variance] + [spread.hour] * 24 + [spread.day] * 7 + [spread.week_hour] * HOURS_A_WEEK
        return cls([level] + [0.0] * (len(variances) - 1), variances)

    @property
    def level(self) -> float:
        return self.effects[_LEVEL]

    def forecast(self, hour: int) -> tuple[float, float]:
        """The usual value in that hour, and the variance of that estimate."""
        slots = _slots(hour)
        return sum(self.effects[slot] for slot in slots), sum(self.variances[slot] for slot in slots)

    def shift(self, change: float) -> None:
        """Accept a lasting new level."""
        self.effects[_LEVEL] += change
        self.surprises.clear()

    def learn(self, hour: int, error: float, noise: float, spread: Spread) -> None:
        """Move toward an hour that lay `error` above its forecast, measured with variance `noise`."""
        slots = _slots(hour)
        variance = noise + sum(self.variances[slot] for slot in slots)
        limit = _SURPRISE_DEVIATIONS * math.sqrt(variance)
        error = max(-limit, min(error, limit))
        trust = min(1.0, _TRUSTED_NOISE / noise)
        self.lag += (error * trust - self.lag * min(1.0, trust + _LAG_SHRINKAGE)) / _LAG_HOURS
        regained = (
            spread.level_an_hour,
            spread.hour * _FORGETTING,
            spread.day * _FORGETTING / 24,
            spread.week_hour * _FORGETTING,
        )
        for slot, regain in zip(slots, regained, strict=True):
            own = self.variances[slot]
            # Rounded, to keep the stored state short.
            self.effects[slot] = round(self.effects[slot] + own * error / variance, 4)
            self.variances[slot] = round(own - own * own / variance + regain, 6)

    def watch_for_habit(self, hour: int, error: float, noise: float, *, alarmed: bool, daily: bool) -> bool:
        """Adopt a surprise that comes twice running at the same hour of the week or, if `daily`, of the day.

        Returns whether it did. An `alarmed` hour is already known to be odd, and needs no proof of its own.
        """
        _, hour_slot, _, week_slot = _slots(hour)
        limit = _SURPRISE_DEVIATIONS * math.sqrt(noise)
        surprise = error if abs(error) > limit else 0.0
        # While the level lags behind a drift, every hour is a surprise, and none is a daily habit.
        stands_out = daily and abs(error - self.lag) > limit
        if self._adopt_if_repeated(hour_slot, surprise if stands_out else 0.0, noise):
            self.surprises.pop(week_slot, None)
            return True
        return self._adopt_if_repeated(week_slot, error if alarmed else surprise, noise)

    def _adopt_if_repeated(self, slot: int, surprise: float, noise: float) -> bool:
        previous = self.surprises.pop(slot, 0.0)
        step = 0.0
        if previous * surprise > 0:
            step = math.copysign(min(abs(previous), abs(surprise), _LARGEST_HABIT_STEP), surprise)
            self.effects[slot] = round(self.effects[slot] + step, 4)
            # Twice may be chance: leave the effect quick to unlearn.
            self.variances[slot] = round(max(self.variances[slot], min(noise, _MAX_HABIT_VARIANCE)), 6)
        if surprise != step:
            self.surprises[slot] = round(surprise - step, 4)
        return bool(step)


def _slots(hour: int) -> tuple[int, int, int, int]:
    week_hour = hour % HOURS_A_WEEK
    return _LEVEL, _FIRST_HOUR + hour % 24, _FIRST_DAY + week_hour // 24, _FIRST_WEEK_HOUR + week_hour
