"""The brand-image score, from 0 to 1,000. Pure: weighed posts by the hour go in."""

import math
from collections.abc import Iterable

from goodword.domain.scores import Counts, Hour, Image, ImageState
from goodword.domain.times import DAY_MS

NEUTRAL_SCORE = 500
HALF_LIFE_MS = 2 * DAY_MS
# Time never fades a brand's past below this many posts, so one post after a silence can't swing the score.
_MIN_MEMORY_POSTS = 100
# Every brand starts with this many posts, of all sentiments alike, so that a few can't reach an end.
_PRIOR_POSTS = 5
DEVIATIONS_FOR_95_PERCENT = 1.96


def image_of(negative: float, neutral: float, positive: float) -> Image:
    weight = negative + neutral + positive + _PRIOR_POSTS
    net = (positive - negative) / weight
    variance = (positive + negative + _PRIOR_POSTS * 2 / 3) / weight - net**2
    margin = DEVIATIONS_FOR_95_PERCENT * math.sqrt(variance / weight)
    return Image(
        *(round(NEUTRAL_SCORE * (1 + each)) for each in (net, max(net - margin, -1), min(net + margin, 1)))
    )


def after(state: ImageState, hours: Iterable[Hour]) -> ImageState:
    """Carry a brand's state through some later hours."""
    (negative, neutral, positive), scored_ms, totals, mentions = state
    for start_ms, counts, weights, _ in hours:
        mentions += sum(counts)
        if counts.scored:
            fading = 0.5 ** (max(start_ms - scored_ms, 0) / HALF_LIFE_MS)
            kept = max(fading, _MIN_MEMORY_POSTS / max(negative + neutral + positive, _MIN_MEMORY_POSTS))
            negative, neutral, positive = (
                kept * negative + weights[0], kept * neutral + weights[1], kept * positive + weights[2],
            )  # fmt: skip
            totals = totals[0] + weights[0], totals[1] + weights[1], totals[2] + weights[2]
            scored_ms = start_ms
    return ImageState((negative, neutral, positive), scored_ms, totals, mentions)


def images_after(state: ImageState, hours: Iterable[Hour]) -> list[Image]:
    """The image at the end of each of some later hours."""
    return [image_of(*(state := after(state, [hour])).faded) for hour in hours]


def share_of(hour: Hour, counts: Counts) -> Hour:
    """Some of an hour's posts, each with the mean weight of its sentiment."""
    negative, neutral, positive = (
        weight * part / whole if whole else part
        for weight, part, whole in zip(hour.weights, counts, hour.counts, strict=False)
    )
    return Hour(hour.start_ms, counts, (negative, neutral, positive))
