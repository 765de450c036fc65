"""Scores that are written down. They are a cache: the mentions are the truth."""

from typing import Literal, NamedTuple

from goodword.domain.records import Record

Standing = Literal["advocate", "turning", "detractor", "neutral"]
# Of the negative, the neutral and the positive posts.
Weights = tuple[float, float, float]


class Counts(NamedTuple):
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


class Hour(NamedTuple):
    """A brand's posts in one hour, and their weights in its image score."""

    start_ms: int
    counts: Counts
    weights: Weights
    checksum: int = 0


class ImageState(NamedTuple):
    """All that the image score needs of a brand's past."""

    # As of `scored_ms`, the last hour in which a post was scored.
    faded: Weights = (0, 0, 0)
    scored_ms: int = 0
    totals: Weights = (0, 0, 0)
    mentions: int = 0


class Image(NamedTuple):
    """A score, with its 95% interval."""

    score: int
    low: int
    high: int


class ImageDay(Record, frozen=True, kw_only=True):
    """A brand's day that starts at `time_ms`. It holds for as long as the store gives the same checksums."""

    collection = "image_days"
    # Of the day's mentions, for `hours`, and of all earlier ones, for `before`.
    checksum: int
    earlier_checksum: int
    hours: list[Hour]
    before: ImageState
    # At the end of each hour.
    images: list[Image]


class ScorePoint(Record, frozen=True, kw_only=True):
    """For Kibana: a brand's mentions in the hour that starts at `time_ms`, and its score at the end."""

    collection = "scores"
    indexed = ("brand",)
    brand: str
    counts: Counts
    image: Image


class AdvocateScore(Record, frozen=True, kw_only=True):
    """For Kibana: a person's score for a brand, timed by their latest mention of it."""

    collection = "advocates"
    indexed = ("brand", "account")
    brand: str
    network: str
    account: str
    author: str
    score: int
    standing: Standing
    posts: int
    as_of_ms: int


class ScoreRebuild(Record, frozen=True, kw_only=True):
    """When all of Kibana's scores were last computed for the brand named by `key`."""

    collection = "score_rebuilds"
