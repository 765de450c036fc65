"""The advocate score, from 0 to 100, with its parts. Pure: one author's mentions of one brand go in."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from goodword.analysis.cleaning import words
from goodword.records import Mention
from goodword.scores.opinions import recommendation
from goodword.times import DAY_MS

Standing = Literal["advocate", "turning", "detractor", "neutral"]

_HALF_LIFE_DAYS = 90
_STANCE_WEIGHT = 0.4
_RECOMMENDATION_WEIGHT = 0.5
_STANCE_VALUES = {"entailment": 1, "neutral": 0, "contradiction": -1}
# Every author starts with this many neutral posts, so that one lucky post makes nobody an advocate.
_PRIOR_POSTS = 2
# Regular support counts for more than one burst.
_MOST_POSTS_A_DAY = 2
_ADVOCATE_SCORE, _DETRACTOR_SCORE = 70, 30
_LEAST_ADVOCATE_DAYS = 2
_TURNED_SUPPORT = -0.1


class Advocacy(NamedTuple):
    score: int
    standing: Standing
    # Means over the posts, weighted as in the score. `agreement` is over replies, and None without any.
    sentiment: float
    agreement: float | None
    recommending: float
    regularity: float
    days: int


class _Day(NamedTuple):
    """Means over the day's posts."""

    number: int
    weight: int
    support: float
    sentiment: float
    recommending: float
    agreeing: float
    replying: float


def _parts(mention: Mention, sentiment: float) -> tuple[float, ...]:
    recommending, agreeing = recommendation(mention), _STANCE_VALUES[mention.stance or "neutral"]
    support = sentiment + _RECOMMENDATION_WEIGHT * recommending * (1 - sentiment)
    if mention.stance:
        support += _STANCE_WEIGHT * (agreeing - support)
    return support, sentiment, recommending, agreeing, bool(mention.stance)


def _days(mentions: Iterable[Mention]) -> Iterator[_Day]:
    seen = set()
    for number, in_day in groupby(mentions, lambda mention: mention.time_ms // DAY_MS):
        posts = []
        for mention in in_day:
            if mention.toward and (wording := hash(tuple(words(mention.post.text)))) not in seen:
                seen.add(wording)
                posts.append(_parts(mention, mention.toward.score))
        if posts:
            means = (sum(part) / len(posts) for part in zip(*posts, strict=True))
            yield _Day(number, min(len(posts), _MOST_POSTS_A_DAY), *means)


def _fading(days: int) -> float:
    return float(0.5 ** (max(days, 0) / _HALF_LIFE_DAYS))


def _score(net: float, weight: float) -> int:
    return round(50 * (1 + net / (weight + _PRIOR_POSTS)))


def _is_turning(days: list[_Day]) -> bool:
    """Whether they were an advocate at their best, and have been against the brand since."""
    net = weight = 0.0
    scores = []
    for before, day in zip([days[0], *days], days, strict=False):
        kept = _fading(day.number - before.number)
        net, weight = kept * net + day.weight * day.support, kept * weight + day.weight
        scores.append(_score(net, weight))
    best = max(range(_LEAST_ADVOCATE_DAYS - 1, len(days)), key=lambda place: (scores[place], place))
    since = [day.support for day in days[best + 1 :]]
    return scores[best] >= _ADVOCATE_SCORE and sum(since) < _TURNED_SUPPORT * len(since)


def _standing(score: int, days: list[_Day]) -> Standing:
    if score <= _DETRACTOR_SCORE:
        return "detractor"
    if len(days) > _LEAST_ADVOCATE_DAYS and _is_turning(days):
        return "turning"
    return "advocate" if score >= _ADVOCATE_SCORE and len(days) >= _LEAST_ADVOCATE_DAYS else "neutral"


def advocacy(mentions: Iterable[Mention], as_of_ms: int) -> Advocacy:
    """50 is indifferent. `mentions` come oldest first, and an author's copies of a post count once."""
    days = list(_days(mentions))
    weight = net = sentiment = recommending = agreeing = replying = 0.0
    for day in days:
        share = day.weight * _fading(as_of_ms // DAY_MS - day.number)
        weight, net, sentiment = weight + share, net + share * day.support, sentiment + share * day.sentiment
        recommending += share * day.recommending
        agreeing, replying = agreeing + share * day.agreeing, replying + share * day.replying
    score = _score(net, weight)
    return Advocacy(
        score,
        _standing(score, days),
        sentiment=round(sentiment / (weight or 1), 2),
        agreement=round(agreeing / replying, 2) if replying else None,
        recommending=round(recommending / (weight or 1), 2),
        regularity=round(weight / (weight + _PRIOR_POSTS), 2),
        days=len(days),
    )
