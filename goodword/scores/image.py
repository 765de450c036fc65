"""The brand-image score, from 0 to 1,000. Pure: counts by the hour go in."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from goodword.times import DAY_MS

NEUTRAL_SCORE = 500
HALF_LIFE_MS = 2 * DAY_MS
# Time never fades a brand's past below this many posts, so one post after a silence can't swing the score.
_LEAST_MEMORY_POSTS = 100
# Every brand starts with this many neutral posts, so that a few real ones can't reach either end.
_PRIOR_POSTS = 5


class Hour(Struct, frozen=True):
    start_ms: int
    negative: int = 0
    neutral: int = 0
    positive: int = 0
    unscored: int = 0

    @property
    def scored(self) -> int:
        return self.negative + self.neutral + self.positive

    @property
    def mentions(self) -> int:
        return self.scored + self.unscored


def image_history(hours: Iterable[Hour]) -> Iterator[tuple[Hour, int]]:
    """Each hour, oldest first, with the score at its end."""
    net = weight = 0.0
    previous_ms = 0
    for hour in hours:
        if hour.scored:
            fading = 0.5 ** ((hour.start_ms - previous_ms) / HALF_LIFE_MS)
            kept = max(fading, _LEAST_MEMORY_POSTS / max(weight, _LEAST_MEMORY_POSTS))
            net = kept * net + hour.positive - hour.negative
            weight = kept * weight + hour.scored
            previous_ms = hour.start_ms
        yield hour, round(NEUTRAL_SCORE * (1 + net / (weight + _PRIOR_POSTS)))


def image_score(hours: Iterable[Hour], until_ms: int | None = None) -> int:
    """The score after the last hour that starts before `until_ms`."""
    scores = [score for hour, score in image_history(hours) if until_ms is None or hour.start_ms < until_ms]
    return scores[-1] if scores else NEUTRAL_SCORE
