"""What is usual for a brand at this hour of the week: how many people post, and how many are negative."""

import math

import msgspec

from goodword.detection.counts import log_odds, mood_error, share_of
from goodword.detection.seasonality import Seasonality, Spread
from goodword.domain.alerts import Expected
from goodword.domain.times import DAY_MS, HOUR_MS

_VOLUME_SPREAD = Spread(level_an_hour=0.0005, hour=0.3, day=0.01, week_hour=0.02)
_MOOD_SPREAD = Spread(level_an_hour=0.0002, hour=0.015, day=0.001, week_hour=0.002)
# Even among countless people, one hour differs from its forecast: variances of log volume and of log-odds.
_VOLUME_UNREST = 0.15
_MOOD_UNREST = 0.1
_ORDINARY_LAG = 0.05

_LONGEST_DAILY_HABIT_MS = 8 * HOUR_MS
_FIRST_LESSON_MS = 2 * HOUR_MS
_FIRST_LESSON_PEOPLE = 40


class Tally(msgspec.Struct):
    """Counts added up over some stretch of time."""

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
    """The rhythms of volume and of mood, and their forecast for the current hour.

    Each rhythm is None until a few hours, and a few dozen people, have given it a level to start from.
    """

    volume: Seasonality | None = None
    mood: Seasonality | None = None
    first_lesson: Tally = msgspec.field(default_factory=Tally)
    hour: int = 0
    this_hour: Tally = msgspec.field(default_factory=Tally)
    people_an_hour: float = 0.0
    volume_variance: float = 0.0
    log_odds: float = 0.0
    mood_variance: float = 0.0
    slide: float = 0.0  # the log-odds by which a steady decline has outrun the forecast

    def begin_hour(self, hour: int) -> None:
        self.hour, self.this_hour = hour, Tally()
        if self.volume:
            log_volume, self.volume_variance = self.volume.forecast(hour)
            self.people_an_hour = math.exp(max(log_volume, -7.0))
        if self.mood:
            self.log_odds, self.mood_variance = self.mood.forecast(hour)
            self.slide = max(0.0, self.mood.lag - _ORDINARY_LAG)

    def expected(self, posts_a_person: float) -> Expected | None:
        """The forecast for the current hour, once there is one."""
        if not self.mood:
            return None
        posts, share = self.people_an_hour * posts_a_person, share_of(self.log_odds)
        variance = self.volume_variance + _VOLUME_UNREST
        mood_variance = (1 - share) ** 2 * (self.mood_variance + _MOOD_UNREST)
        return Expected(
            *(round(each, 4) for each in (posts, variance, posts * share, variance + mood_variance))
        )

    def learn_hour(self, spike_age_ms: int | None) -> None:
        """Learn from the hour so far. `spike_age_ms` is the age of a spike that touched it, if one did."""
        seen = self.this_hour
        if not seen.width_ms:
            return
        if self.volume and (spike_age_ms is None or spike_age_ms > DAY_MS):
            self._learn_volume(self.volume)
        if self.mood and seen.scored:
            self._learn_mood(self.mood, spike_age_ms)
        if not self.mood:
            self._learn_first_levels()

    def _learn_volume(self, volume: Seasonality) -> None:
        expected = self.people_an_hour * self.this_hour.width_ms / HOUR_MS
        # Padded, because the logarithm of a small count is biased, and that of zero is undefined.
        error = math.log((self.this_hour.total + 2) / (expected + 2)) * (expected + 2) / expected
        noise = 1 / expected + _VOLUME_UNREST
        volume.learn(self.hour, error, noise, _VOLUME_SPREAD)

    def _learn_mood(self, mood: Seasonality, spike_age_ms: int | None) -> None:
        seen, share = self.this_hour, share_of(self.log_odds)
        error = mood_error(seen.scored, seen.negative, share)
        noise = 1 / (seen.scored * share * (1 - share)) + _MOOD_UNREST
        # A spike teaches nothing, unless it comes back like clockwork. Its own second day is no such return.
        alarmed, daily = spike_age_ms is not None, (spike_age_ms or 0) < _LONGEST_DAILY_HABIT_MS
        adopted = mood.watch_for_habit(self.hour, error, noise, alarmed=alarmed, daily=daily)
        if not alarmed and not adopted:
            mood.learn(self.hour, error, noise, _MOOD_SPREAD)

    def _learn_first_levels(self) -> None:
        seen, lesson = self.this_hour, self.first_lesson
        if lesson.width_ms > _FIRST_LESSON_MS and seen.total > 3 * lesson.total and not self.volume:
            # Stray old posts, ahead of the real stream, say nothing of its volume.
            lesson = self.first_lesson = Tally()
        if seen.total or lesson.total:
            lesson.add(seen.width_ms, seen.total, seen.scored, seen.negative)
        if lesson.width_ms < _FIRST_LESSON_MS:
            return
        if not self.volume and lesson.total >= _FIRST_LESSON_PEOPLE:
            level = math.log(lesson.total * HOUR_MS / lesson.width_ms)
            self.volume = Seasonality.starting_at(level, _VOLUME_SPREAD.hour, _VOLUME_SPREAD)
        if self.volume and lesson.scored >= _FIRST_LESSON_PEOPLE:
            share = (lesson.negative + 1) / (lesson.scored + 2)
            variance = 1 / (lesson.scored * share * (1 - share)) + _MOOD_UNREST / 2
            self.mood = Seasonality.starting_at(log_odds(share), variance, _MOOD_SPREAD)
