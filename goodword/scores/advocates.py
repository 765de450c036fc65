"""The advocate score, from 0 to 100, with its parts. Pure: one author's mentions of one brand go in."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from goodword.analysis.cleaning import words
from goodword.records import Mention
from goodword.scores.opinions import recommendation
from goodword.times import DAY_MS

Standing = Literal["advocate", "turning", "detractor", "neutral"]

HALF_LIFE_DAYS = 90
_STANCE_WEIGHT = 0.4
_RECOMMENDATION_WEIGHT = 0.5
STANCE_VALUES = {"entailment": 1, "neutral": 0, "contradiction": -1}
# Every author starts with this many neutral posts, so that one lucky post makes nobody an advocate.
PRIOR_POSTS = 2
# Regular support counts for more than one burst.
MOST_POSTS_A_DAY = 2
ADVOCATE_SCORE, DETRACTOR_SCORE = 70, 30
LEAST_ADVOCATE_DAYS = 2
TURNED_SUPPORT = -0.1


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


class Sums(NamedTuple):
    """Over an author's days, each by its faded weight."""

    weight: float = 0.0
    net: float = 0.0
    sentiment: float = 0.0
    recommending: float = 0.0
    agreeing: float = 0.0
    replying: float = 0.0

    def advocacy(self, standing: Standing, days: int) -> Advocacy:
        return Advocacy(
            _score(self.net, self.weight),
            standing,
            sentiment=round(self.sentiment / (self.weight or 1), 2),
            agreement=round(self.agreeing / self.replying, 2) if self.replying else None,
            recommending=round(self.recommending / (self.weight or 1), 2),
            regularity=round(self.weight / (self.weight + PRIOR_POSTS), 2),
            days=days,
        )


def wording_of(mention: Mention) -> str:
    """The same for copies of a post."""
    return " ".join(words(mention.post.text))


def post_parts(mention: Mention) -> tuple[float, ...]:
    """Its support, sentiment, recommending, agreeing and replying."""
    sentiment = mention.toward.score if mention.toward else 0.0
    recommending, agreeing = recommendation(mention), STANCE_VALUES[mention.stance or "neutral"]
    support = sentiment + _RECOMMENDATION_WEIGHT * recommending * (1 - sentiment)
    if mention.stance:
        support += _STANCE_WEIGHT * (agreeing - support)
    return support, sentiment, recommending, agreeing, bool(mention.stance)


def _days(mentions: Iterable[Mention]) -> Iterator[_Day]:
    seen = set()
    for number, in_day in groupby(mentions, lambda mention: mention.time_ms // DAY_MS):
        posts = []
        for mention in in_day:
            if mention.toward and (wording := hash(wording_of(mention))) not in seen:
                seen.add(wording)
                posts.append(post_parts(mention))
        if posts:
            means = (sum(part) / len(posts) for part in zip(*posts, strict=True))
            yield _Day(number, min(len(posts), MOST_POSTS_A_DAY), *means)


def _fading(days: int) -> float:
    return float(0.5 ** (max(days, 0) / HALF_LIFE_DAYS))


def _score(net: float, weight: float) -> int:
    return round(50 * (1 + net / (weight + PRIOR_POSTS)))


def _is_turning(days: list[_Day]) -> bool:
    """Whether they were an advocate at their best, and have been against the brand since."""
    net = weight = 0.0
    scores = []
    for before, day in zip([days[0], *days], days, strict=False):
        kept = _fading(day.number - before.number)
        net, weight = kept * net + day.weight * day.support, kept * weight + day.weight
        scores.append(_score(net, weight))
    best = max(range(LEAST_ADVOCATE_DAYS - 1, len(days)), key=lambda place: (scores[place], place))
    since = [day.support for day in days[best + 1 :]]
    return scores[best] >= ADVOCATE_SCORE and sum(since) < TURNED_SUPPORT * len(since)


def _standing(score: int, days: list[_Day]) -> Standing:
    if score <= DETRACTOR_SCORE:
        return "detractor"
    if len(days) > LEAST_ADVOCATE_DAYS and _is_turning(days):
        return "turning"
    return "advocate" if score >= ADVOCATE_SCORE and len(days) >= LEAST_ADVOCATE_DAYS else "neutral"


def advocacy(mentions: Iterable[Mention], as_of_ms: int) -> Advocacy:
    """50 is indifferent. `mentions` come oldest first, and an author's copies of a post count once."""
    days = list(_days(mentions))
    weight = net = sentiment = recommending = agreeing = replying = 0.0
    for day in days:
        share = day.weight * _fading(as_of_ms // DAY_MS - day.number)
        weight, net, sentiment = weight + share, net + share * day.support, sentiment + share * day.sentiment
        recommending += share * day.recommending
        agreeing, replying = agreeing + share * day.agreeing, replying + share * day.replying
    sums = Sums(weight, net, sentiment, recommending, agreeing, replying)
    return sums.advocacy(_standing(_score(net, weight), days), len(days))
