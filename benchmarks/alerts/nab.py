"""The Numenta Anomaly Benchmark's standard profile, for detections that are simply yes or no."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

FALSE_POSITIVE_WEIGHT = 0.11
PROBATION_SHARE = 0.15
MAX_PROBATION_ROWS = 750


@dataclass(frozen=True)
class NabScore:
    windows: int
    found: int
    false: int
    raw: float

    @property
    def normalised(self) -> float:
        """The score, from 0 for never firing to 100 for firing on each window's first row."""
        return 100 * (self.raw + self.windows) / (2 * self.windows)

    def __add__(self, other: "NabScore") -> "NabScore":
        return NabScore(
            self.windows + other.windows,
            self.found + other.found,
            self.false + other.false,
            self.raw + other.raw,
        )


def score_series(rows: int, windows: Sequence[tuple[int, int]], detections: Iterable[int]) -> NabScore:
    """Score the row numbers in `detections` against `windows`: first and last rows, in order."""
    probation_rows = min(math.floor(PROBATION_SHARE * rows), MAX_PROBATION_ROWS)
    rewards: dict[int, float] = {}
    penalties = []
    for row in sorted(row for row in detections if row >= probation_rows):
        begun = [window for window in windows if window[0] <= row]
        if not begun:
            penalties.append(-FALSE_POSITIVE_WEIGHT)
            continue
        first, last = begun[-1]
        if row <= last:
            position = -(last - row + 1) / (last - first + 1)
            rewards.setdefault(first, _scaled_sigmoid(position) / _scaled_sigmoid(-1))
        else:
            penalties.append(FALSE_POSITIVE_WEIGHT * _scaled_sigmoid((row - last) / (last - first)))
    missed = len(windows) - len(rewards)
    return NabScore(
        len(windows), len(rewards), len(penalties), sum(rewards.values()) + sum(penalties) - missed
    )


def _scaled_sigmoid(position: float) -> float:
    return -1.0 if position > 3 else 2 / (1 + math.exp(5 * position)) - 1
