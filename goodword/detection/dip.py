"""The `reputation_dip` detector: a negative rate above that of recent weeks, for hours or days."""

import math

import msgspec

from goodword.detection.baseline import Totals
from goodword.detection.counts import Episode, Signal, log_odds_error, log_odds_variance, rate_of
from goodword.domain.times import DAY_MS, HOUR_MS

# The CUSUM looks for a rise of this many log-odds (25% to 37% negative), and ignores one under half of it.
_RISE_LOG_ODDS = 0.55
_THRESHOLD_NATS = 4.5
# The rate drifts for hours even in normal times, so an hour says far less than its count suggests.
_OVERDISPERSION = 0.5
# No single hour is a dip, however bad.
_MAX_NATS_PER_HOUR = 0.9
_CRITICAL_LOG_ODDS, _CRITICAL_AFTER_MS = 1.0, DAY_MS
_ACCEPTED_AFTER_MS = 7 * DAY_MS

_LEVEL_MEMORY_MS = 14 * DAY_MS
_WARM_UP_MS = DAY_MS
# Past this evidence the level stops learning, or it would follow the dip down.
_FREEZE_LEVEL_NATS = 2.0
_BLOCK_MS = 6 * HOUR_MS
_BLOCKS_PER_WEEK = 28
_WEEKLY_DEVIATIONS = 0.7


class Mean(msgspec.Struct):
    """A weighted running mean."""

    value: float = 0.0
    weight: float = 0.0

    def add(self, value: float, weight: float, kept: float = 1.0) -> None:
        self.weight = self.weight * kept + weight
        self.value += (value - self.value) * weight / self.weight


class Dip(msgspec.Struct):
    """A CUSUM over hours, on the seasonally adjusted log-odds of a negative post."""

    episode: Episode = msgspec.field(default_factory=Episode)
    level: Mean = msgspec.field(default_factory=Mean)
    recent: Mean = msgspec.field(default_factory=Mean)  # about the last day
    blocks: dict[int, Mean] = {}  # the last two weeks, by quarter day
    warm_up_ms: int = 0
    evidence: float = 0.0

    def step_hour(
        self, start_ms: int, now_ms: int, seen: Totals, seasonal: float, forecast: float, sensitivity: float
    ) -> Signal | None:
        """Process an hour in which someone was scored, and which no spike touched.

        `forecast` is the baseline's log-odds for that hour, of which `seasonal` is due to the time alone.
        """
        if not self.level.weight:
            self.level.value = forecast - seasonal
        usual = max(self.level.value, self._weekly_floor(start_ms))
        rate = rate_of(usual + seasonal)
        error = log_odds_error(seen.scored, seen.negative, rate)
        weight = 1 / (log_odds_variance(seen.scored, rate) + _OVERDISPERSION)
        self._update_means(start_ms, usual + error, weight, seen.width_ms)
        if self.warm_up_ms < _WARM_UP_MS:
            self.warm_up_ms += seen.width_ms
            return None

        if not self.episode.severity and not self.evidence:
            self.episode.restart(start_ms)
        self.episode.add(now_ms, seen.negative, seen.scored * rate)
        threshold = _THRESHOLD_NATS / math.sqrt(sensitivity)
        limit = _MAX_NATS_PER_HOUR * max(1.0, math.sqrt(seen.width_ms / HOUR_MS))
        gain = weight * _RISE_LOG_ODDS * (error - _RISE_LOG_ODDS / 2)
        # Capped, so that a long dip ends as soon after recovery as a short one.
        self.evidence = max(0.0, min(self.evidence + max(-limit, min(gain, limit)), 2 * threshold))
        if self.episode.severity:
            return self._escalate_or_resolve(now_ms)
        if self.evidence > threshold and self.episode.observed > self.episode.expected:
            self.evidence = 2 * threshold
            return self.episode.open("reputation_dip", now_ms)
        return None

    def shift(self, change: float) -> None:
        """Accept a lasting new level, which a spike has already reported."""
        self.level.value += change
        self.recent.value += change

    def resolve(self, at_ms: int) -> Signal:
        self.evidence = 0.0
        return self.episode.resolve("reputation_dip", at_ms)

    def _weekly_floor(self, start_ms: int) -> float:
        """Return a lower bound on the log-odds at this time of the week in both of the last two weeks."""
        block = start_ms // _BLOCK_MS
        earlier = (self.blocks.get(block - weeks * _BLOCKS_PER_WEEK) for weeks in (1, 2))
        return min(
            (mean.value - _WEEKLY_DEVIATIONS / math.sqrt(mean.weight) for mean in earlier if mean),
            default=-math.inf,
        )

    def _update_means(self, start_ms: int, log_odds: float, weight: float, width_ms: int) -> None:
        if not self.episode.severity and self.evidence < _FREEZE_LEVEL_NATS:
            self.level.add(log_odds, weight, math.exp(-width_ms / _LEVEL_MEMORY_MS))
        self.recent.add(log_odds, weight, math.exp(-width_ms / DAY_MS))
        block = start_ms // _BLOCK_MS
        if block not in self.blocks:
            self.blocks = {
                old: Mean(round(mean.value, 3), round(mean.weight, 4))
                for old, mean in self.blocks.items()
                if 0 < block - old <= 2 * _BLOCKS_PER_WEEK
            } | {block: Mean()}
        self.blocks[block].add(log_odds, weight)

    def _escalate_or_resolve(self, now_ms: int) -> Signal | None:
        age_ms = now_ms - self.episode.opened_ms
        rise = self.recent.value - self.level.value
        if age_ms >= _ACCEPTED_AFTER_MS:
            self.level.value = self.recent.value
            return self.resolve(now_ms)
        if not self.evidence and rise < _RISE_LOG_ODDS / 2:
            return self.resolve(now_ms)
        if self.episode.severity == "warning" and age_ms >= _CRITICAL_AFTER_MS and rise > _CRITICAL_LOG_ODDS:
            return self.episode.escalate("reputation_dip", now_ms)
        return None
