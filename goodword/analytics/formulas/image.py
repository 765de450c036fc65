"""The brand-image score, from 0 to 1,000. Pure: weighed posts by the hour go in."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from goodword.domain.mentions import Label
from goodword.domain.times import DAY_MS

NEUTRAL_SCORE = 500
HALF_LIFE_MS = 2 * DAY_MS
SIGNS: dict[Label, int] = {"negative": -1, "neutral": 0, "positive": 1}
# Those of an `Hour`.
COUNTS = ("mentions", "negative", "neutral", "positive", "unscored")
# Time never fades a brand's past below this many posts, so one post after a silence can't swing the score.
_MIN_MEMORY_POSTS = 100
# Every brand starts with this many posts, of all moods alike, so that a few real ones can't reach an end.
_PRIOR_POSTS = 5
DEVIATIONS_FOR_95_PERCENT = 1.96


class Hour(Struct, frozen=True, array_like=True, gc=False):
    start_ms: int
    negative: int = 0
    neutral: int = 0
    positive: int = 0
    unscored: int = 0
    # The sum of the mentions' marks, which changes with them even where the counts don't.
    checksum: int = 0

    @property
    def scored(self) -> int:
        return self.negative + self.neutral + self.positive

    @property
    def mentions(self) -> int:
        return self.scored + self.unscored


class Weighed(NamedTuple):
    hour: Hour
    negative: float
    neutral: float
    positive: float


class Image(NamedTuple):
    score: int
    # The 95% interval.
    low: int
    high: int


History = Sequence[tuple[Hour, Image]]


def image_of(negative: float, neutral: float, positive: float) -> Image:
    weight = negative + neutral + positive + _PRIOR_POSTS
    net = (positive - negative) / weight
    variance = (positive + negative + _PRIOR_POSTS * 2 / 3) / weight - net**2
    margin = DEVIATIONS_FOR_95_PERCENT * math.sqrt(variance / weight)
    return Image(
        *(round(NEUTRAL_SCORE * (1 + each)) for each in (net, max(net - margin, -1), min(net + margin, 1)))
    )


class Memory(NamedTuple):
    """The faded weights of a brand's posts, as of the last hour in which one was scored."""

    negative: float = 0.0
    neutral: float = 0.0
    positive: float = 0.0
    hour_ms: int = 0

    @property
    def image(self) -> Image:
        return image_of(self.negative, self.neutral, self.positive)

    def after(self, new: Weighed) -> "Memory":
        if not new.hour.scored:
            return self
        negative, neutral, positive, previous_ms = self
        fading = 0.5 ** (max(new.hour.start_ms - previous_ms, 0) / HALF_LIFE_MS)
        kept = max(fading, _MIN_MEMORY_POSTS / max(negative + neutral + positive, _MIN_MEMORY_POSTS))
        return Memory(
            kept * negative + new.negative,
            kept * neutral + new.neutral,
            kept * positive + new.positive,
            new.hour.start_ms,
        )


def roll(hours: Iterable[Weighed]) -> Iterator[tuple[Hour, Image]]:
    """Each hour, oldest first, with the image at its end."""
    memory = Memory()
    for new in hours:
        yield new.hour, (memory := memory.after(new)).image


def image_at(history: History, until_ms: int | None = None) -> Image:
    """The image after the last hour that starts before `until_ms`."""
    earlier = (image for hour, image in reversed(history) if until_ms is None or hour.start_ms < until_ms)
    return next(earlier, image_of(0, 0, 0))
