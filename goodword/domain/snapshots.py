"""Scores written down for Kibana, which can't compute them. They are a cache: the mentions are the truth."""

from goodword.analytics.formulas.advocates import Standing
from goodword.analytics.formulas.image import Hour, Image
from goodword.domain.identities import digest
from goodword.domain.records import Record

_NO_IMAGE = Image(0, 0, 0)


class ScorePoint(Record, frozen=True, kw_only=True):
    """A brand's mentions in the hour that starts at `time_ms`, and its score at the end. Grouped by brand."""

    collection = "scores"
    brand: str
    hour: Hour
    image: Image


class AdvocateScore(Record, frozen=True, kw_only=True):
    """An author's score for a brand. Grouped by brand, and timed by the author's latest mention of it."""

    collection = "advocates"
    brand: str
    person: str
    author: str
    score: int
    standing: Standing = "neutral"
    posts: int
    as_of_ms: int


def advocate_stub(brand: str, person: str) -> AdvocateScore:
    """Enough of a score to delete it by."""
    key = digest(brand, person)
    return AdvocateScore(
        key=key, time_ms=0, brand=brand, person=person, author="", score=0, posts=0, as_of_ms=0
    )


def score_point(brand: str, hour: Hour, image: Image = _NO_IMAGE) -> ScorePoint:
    key = digest(brand, hour.start_ms)
    return ScorePoint(key=key, time_ms=hour.start_ms, group=brand, brand=brand, hour=hour, image=image)
