"""The advocate score, from 0 to 100, with its parts, for every author in a table at once. Pure."""

from typing import NamedTuple, get_args

import numpy as np

from goodword.analytics.formulas.arrays import Array, Table, run_starts
from goodword.domain.scores import Standing
from goodword.domain.times import DAY_MS

ADVOCACY_COLUMNS = ("time_ms", "person", "text_code", "sentiment", "recommending", "agreement")
STANDINGS: tuple[Standing, ...] = get_args(Standing)

# Sentiments and probabilities are stored in these parts.
_PARTS = 10_000
_HALF_LIFE_DAYS = 90
_STANCE_WEIGHT = 0.4
_RECOMMENDATION_WEIGHT = 0.5
# Every author starts with this many neutral posts, so that one lucky post makes nobody an advocate.
_PRIOR_POSTS = 2
# Regular support counts for more than one burst.
_MAX_POSTS_A_DAY = 2
_ADVOCATE_SCORE, _DETRACTOR_SCORE = 70, 30
_MIN_ADVOCATE_DAYS = 2
_TURNED_SUPPORT = -0.1


class _Days(NamedTuple):
    """A value for each day of each person, in that order."""

    person: Array
    number: Array
    weight: Array
    # Support, sentiment, recommending, agreeing and replying.
    means: list[Array]


def _post_parts(table: Table, rows: Array) -> tuple[Array, ...]:
    sentiment, recommending = table["sentiment"][rows] / _PARTS, table["recommending"][rows] / _PARTS
    agreeing, replying = np.nan_to_num(table["agreement"][rows]), ~np.isnan(table["agreement"][rows])
    support = sentiment + _RECOMMENDATION_WEIGHT * recommending * (1 - sentiment)
    support += replying * _STANCE_WEIGHT * (agreeing - support)
    return support, sentiment, recommending, agreeing, replying


def _days(table: Table, people: Array) -> _Days:
    """Average each person's posts by the day. Their copies of a post count once."""
    scored = np.flatnonzero(~np.isnan(table["sentiment"]))
    order = np.argsort(copies := people[scored] << 32 | table["text_code"][scored])
    firsts = np.minimum.reduceat(scored[order], run_starts(copies[order]))
    people, rows = np.divmod(np.sort(people[firsts] << 32 | firsts), 2**32)
    numbers = table["time_ms"][rows] // DAY_MS
    starts = run_starts((people << 32) + numbers)
    posts = np.diff(starts, append=len(rows))
    day_of_row = np.repeat(np.arange(len(starts)), posts)
    means = [np.bincount(day_of_row, part) / posts for part in _post_parts(table, rows)]
    return _Days(people[starts], numbers[starts], np.minimum(posts, _MAX_POSTS_A_DAY), means)


def _fading(days: Array) -> Array:
    return np.exp2(-np.maximum(days, 0) / _HALF_LIFE_DAYS)


def _scores(net: Array, weight: Array) -> Array:
    return np.asarray(np.rint(50 * (1 + net / (weight + _PRIOR_POSTS))), int)


def _turning(days: _Days, chosen: Array) -> Array:
    """Among the chosen days' people, find those who were advocates at their best, and against it since."""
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


class Advocacy:
    """Each array has a value for each of a table's people. A score of 50 is indifferent."""

    def __init__(self, table: Table, as_of_ms: int) -> None:
        self.codes, self.person_of_row = np.unique(table["person"], return_inverse=True)
        count, days = len(self.codes), _days(table, self.person_of_row)
        self.posts, self.days = (
            np.bincount(each, minlength=count) for each in (self.person_of_row, days.person)
        )
        self.last_row = np.zeros(count, int)
        np.maximum.at(self.last_row, self.person_of_row, np.arange(len(self.person_of_row)))
        self.last_ms = table["time_ms"][self.last_row]

        shares = days.weight * _fading(as_of_ms // DAY_MS - days.number)
        weight, support, sentiment, recommending, agreeing, replying = (
            np.bincount(days.person, shares * mean, count) for mean in (1, *days.means)
        )
        self.scores = _scores(support, weight)
        # Means over the posts, weighted as in the score. `agreement` is over replies, and NaN without any.
        self.sentiment, self.recommending = (
            each / np.where(weight, weight, 1) for each in (sentiment, recommending)
        )
        self.agreement = agreeing / np.where(replying, replying, np.nan)
        self.regularity = weight / (weight + _PRIOR_POSTS)

        # Places in STANDINGS.
        self.standings = np.full(count, STANDINGS.index("neutral"))
        is_advocate = (self.scores >= _ADVOCATE_SCORE) & (self.days >= _MIN_ADVOCATE_DAYS)
        self.standings[is_advocate] = STANDINGS.index("advocate")
        turning = _turning(days, self.days[days.person] > _MIN_ADVOCATE_DAYS)
        self.standings[turning] = STANDINGS.index("turning")
        self.standings[self.scores <= _DETRACTOR_SCORE] = STANDINGS.index("detractor")

    def authors(self, standing: Standing | None) -> Array:
        """The places of the people of a standing, or of any, but for unknown authors."""
        return np.flatnonzero(
            (self.codes > 0) & (self.standings == STANDINGS.index(standing) if standing else True)
        )
