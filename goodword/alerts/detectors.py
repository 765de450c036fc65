"""The detectors that work from counts: intervals go in, signals come out."""

import math
from typing import Literal

import msgspec

MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS


class Counts(msgspec.Struct, frozen=True):
    """The people who posted about one brand in one interval."""

    start_ms: int
    width_ms: int
    total: int
    scored: int
    negative: int


class Signal(msgspec.Struct, frozen=True):
    """A change in the state of one incident."""

    kind: Literal["negative_spike", "reputation_dip", "volume_surge"]
    change: Literal["opened", "escalated", "resolved"]
    at_ms: int
    since_ms: int
    observed: int
    expected: float
    severity: Literal["warning", "critical"]


class Detectors(msgspec.Struct):
    """All the detection state of one brand."""

    scored: float = 0.0
    negative: float = 0.0
    learned_ms: int = 0
    evidence: float = 0.0
    since_ms: int = 0
    observed: int = 0
    expected: float = 0.0
    calm_ms: int = 0
    is_open: bool = False

    @property
    def learning(self) -> bool:
        """Whether the baseline is still too thin to alert on a negative spike."""
        return self.learned_ms < 3 * HOUR_MS or self.scored < 40

    def step(self, counts: Counts, sensitivity: float = 1.0) -> list[Signal]:
        """Take the next interval, and return what it changed."""
        share = (self.negative + 1) / (self.scored + 2)
        if not self.is_open and self.evidence == 0:
            self.since_ms, self.observed, self.expected = counts.start_ms, 0, 0.0
        self.observed += counts.negative
        self.expected += share * counts.scored
        gain = counts.negative * math.log(3) - counts.scored * math.log(1 + 2 * share)
        self.evidence = 0.0 if self.learning else min(max(0.0, self.evidence + gain), 20.0)
        if not self.is_open:
            kept = math.exp(-counts.width_ms / (24 * HOUR_MS))
            self.scored = self.scored * kept + counts.scored
            self.negative = self.negative * kept + counts.negative
            self.learned_ms += counts.width_ms
            if self.evidence < 7 / sensitivity:
                return []
            self.is_open, self.calm_ms = True, 0
            return [self._signal("opened", counts)]
        self.calm_ms = self.calm_ms + counts.width_ms if self.evidence < 3 else 0
        if self.calm_ms < HOUR_MS:
            return []
        self.is_open, self.evidence = False, 0.0
        return [self._signal("resolved", counts)]

    def _signal(self, change: Literal["opened", "resolved"], counts: Counts) -> Signal:
        return Signal(
            "negative_spike", change, counts.start_ms, self.since_ms, self.observed, self.expected, "warning"
        )
