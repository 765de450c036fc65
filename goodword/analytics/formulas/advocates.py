"""The advocate score, from 0 to 100, with its parts, for every author in a table at once. Pure."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

import numpy as np

from goodword.analytics.formulas.sheets import PARTS, STANCES
from goodword.analytics.formulas.table import (
    UNSCORED,
    Array,
    Table,
    distinct_pairs,
    gatherings,
    numbered,
    run_starts,
    table_of,
)
from goodword.domain.mentions import Mention
from goodword.domain.times import DAY_MS
from goodword.nlp.own_opinions import by_author

Standing = Literal["advocate", "turning", "detractor", "neutral"]
STANDINGS: tuple[Standing, ...] = get_args(Standing)

_HALF_LIFE_DAYS = 90
_STANCE_WEIGHT = 0.4
_RECOMMENDATION_WEIGHT = 0.5
_AGREEING = np.array([{"entailment": 1, "contradiction": -1}.get(stance or "", 0) for stance in STANCES])
_REPLYING = np.array([stance is not None for stance in STANCES])
# Every author starts with this many neutral posts, so that one lucky post makes nobody an advocate.
_PRIOR_POSTS = 2
# Regular support counts for more than one burst.
_MAX_POSTS_A_DAY = 2
_ADVOCATE_SCORE, _DETRACTOR_SCORE = 70, 30
_MIN_ADVOCATE_DAYS = 2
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


class _Days(NamedTuple):
    """A value for each day of each person, in that order."""

    person: Array
    number: Array
    weight: Array
    # Support, sentiment, recommending, agreeing and replying.
    means: list[Array]


def _post_parts(posts: Array) -> tuple[Array, ...]:
    sentiment, recommending = posts["sentiment"] / PARTS, posts["recommending"] / PARTS
    agreeing, replying = _AGREEING[posts["stance"]], _REPLYING[posts["stance"]]
    support = sentiment + _RECOMMENDATION_WEIGHT * recommending * (1 - sentiment)
    support += replying * _STANCE_WEIGHT * (agreeing - support)
    return support, sentiment, recommending, agreeing, replying


def _days(table: Table) -> _Days:
    """An author's copies of a post count once."""
    scored = np.flatnonzero(table.rows["label"] != UNSCORED)
    wordings, count = numbered(table.people[scored] << 32 | table.rows["wording"][scored])
    firsts = np.full(count, len(table.rows))
    np.minimum.at(firsts, wordings, scored)
    people, rows, _ = distinct_pairs(table.people[firsts], firsts)
    counted = table.rows.take(rows)
    numbers = counted["time_ms"] // DAY_MS
    starts = run_starts((people << 32) + numbers)
    posts = np.diff(starts, append=len(rows))
    day_of_row = np.repeat(np.arange(len(starts)), posts)
    means = [np.bincount(day_of_row, part) / posts for part in _post_parts(counted)]
    return _Days(people[starts], numbers[starts], np.minimum(posts, _MAX_POSTS_A_DAY), means)


def _fading(days: Array) -> Array:
    return np.exp2(-np.maximum(days, 0) / _HALF_LIFE_DAYS)


def _scores(net: Array, weight: Array) -> Array:
    return np.asarray(np.rint(50 * (1 + net / (weight + _PRIOR_POSTS))), int)


def _turning(days: _Days, chosen: Array) -> Array:
    """Of those whose days are chosen: who was an advocate at their best, and has been against it since."""
    people, numbers, weight, support = (column[chosen] for column in (*days[:3], days.means[0]))
    starts = run_starts(people)
    lengths = np.diff(starts, append=len(people))
    kept = _fading(np.diff(numbers, prepend=0))
    kept[starts] = 0
    net, weight, reach = weight * support, weight.astype(float), 1
    # Each round doubles the number of earlier days that the running sums cover.
    while reach < lengths.max(initial=0):
        net[reach:] += kept[reach:] * net[:-reach]
        weight[reach:] += kept[reach:] * weight[:-reach]
        kept[reach:] = kept[reach:] * kept[:-reach]
        reach *= 2
    places = np.arange(len(people)) - np.repeat(starts, lengths)
    merits = np.where(places >= _MIN_ADVOCATE_DAYS - 1, _scores(net, weight) << 32 | places, 0)
    best = np.maximum.reduceat(merits, starts)
    since = places > np.repeat(best & 0xFFFF_FFFF, lengths)
    against = np.add.reduceat(support * since, starts) < _TURNED_SUPPORT * np.add.reduceat(since * 1, starts)
    return np.asarray(people[starts][(best >> 32 >= _ADVOCATE_SCORE) & against])


def _advocacy(score: int, standing: int, days: int, weight: float, *sums: float) -> Advocacy:
    _, sentiment, recommending, agreeing, replying = sums
    return Advocacy(
        score,
        STANDINGS[standing],
        sentiment=round(sentiment / (weight or 1), 2),
        agreement=round(agreeing / replying, 2) if replying else None,
        recommending=round(recommending / (weight or 1), 2),
        regularity=round(weight / (weight + _PRIOR_POSTS), 2),
        days=days,
    )


class Crowd:
    """Each array has a value for each of the table's people. A score of 50 is indifferent."""

    def __init__(self, table: Table, as_of_ms: int) -> None:
        self.table, days = table, _days(table)
        self.posts = np.bincount(table.people, minlength=1)
        count = len(self.posts)
        shares = days.weight * _fading(as_of_ms // DAY_MS - days.number)
        self._sums = [np.bincount(days.person, shares * mean, count) for mean in (1, *days.means)]
        self._days = np.bincount(days.person, minlength=count)
        self.scores = _scores(self._sums[1], self._sums[0])
        # Places in STANDINGS.
        self.standings = np.full(count, STANDINGS.index("neutral"))
        is_advocate = (self.scores >= _ADVOCATE_SCORE) & (self._days >= _MIN_ADVOCATE_DAYS)
        self.standings[is_advocate] = STANDINGS.index("advocate")
        turning = _turning(days, self._days[days.person] > _MIN_ADVOCATE_DAYS)
        self.standings[turning] = STANDINGS.index("turning")
        self.standings[self.scores <= _DETRACTOR_SCORE] = STANDINGS.index("detractor")

    def advocacies(self, people: Array) -> Iterator[Advocacy]:
        columns = (self.scores, self.standings, self._days, *self._sums)
        return map(_advocacy, *(column[people].tolist() for column in columns))


def advocacy(mentions: Iterable[Mention], as_of_ms: int) -> Advocacy:
    """Of one author's mentions of one brand, if they have any."""
    return next(Crowd(table_of(mentions, "people"), as_of_ms).advocacies(np.zeros(1, int)))


def advocacies(mentions: Iterable[Mention], as_of_ms: int) -> Iterator[tuple[list[Mention], Advocacy]]:
    """Each person's mentions of each brand, with their advocacy. They come in the order of person."""
    for gathered in gatherings(mentions):
        everyones = list(map(list, by_author(gathered)))
        crowd = Crowd(table_of(gathered, "people"), as_of_ms)
        people = crowd.table.numbers_of(theirs[0].post.person for theirs in everyones)
        yield from zip(everyones, crowd.advocacies(people), strict=True)
