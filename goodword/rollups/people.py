"""Every author's advocacy at once: `scores.advocates`, on a table. Pure."""

from collections import Counter
from typing import NamedTuple, get_args

import numpy as np

from goodword.rollups.sheets import HAS_AUTHOR, HAS_FOLLOWERS, HAS_NAME, STANCES
from goodword.rollups.table import UNSCORED, Array, Table, distinct_pairs, numbered, run_starts
from goodword.scores import advocates as formula
from goodword.scores.advocates import Advocacy, Standing
from goodword.times import DAY_MS

_STANDINGS: tuple[Standing, ...] = get_args(Standing)
_AGREEING = np.array([formula.STANCE_VALUES[stance or "neutral"] for stance in STANCES])
_REPLYING = np.array([stance is not None for stance in STANCES])


class Author(NamedTuple):
    advocacy: Advocacy
    posts: int
    last_ms: int
    # Of their latest mentions that have followers, a name, and anything at all. Oldest first.
    keys: tuple[str, ...]


class _Days(NamedTuple):
    """A value for each day of each person, in that order."""

    person: Array
    number: Array
    weight: Array
    # Support, sentiment, recommending, agreeing and replying.
    means: list[Array]


def _days(table: Table) -> _Days:
    scored = np.flatnonzero(table.rows["label"] != UNSCORED)
    wordings, count = numbered(table.rows["wording"][scored])
    firsts = np.full(count, len(table.rows))
    np.minimum.at(firsts, wordings, scored)
    people, rows, _ = distinct_pairs(table.people[firsts], firsts)
    numbers = table.rows["time_ms"][rows] // DAY_MS
    starts = run_starts((people << 32) + numbers)
    posts = np.diff(starts, append=len(rows))
    day_of_row, stances = np.repeat(np.arange(len(starts)), posts), table.rows["stance"][rows]
    parts = [table.rows[name][rows] for name in ("support", "sentiment", "recommending")]
    means = [
        np.bincount(day_of_row, part) / posts for part in (*parts, _AGREEING[stances], _REPLYING[stances])
    ]
    return _Days(people[starts], numbers[starts], np.minimum(posts, formula.MOST_POSTS_A_DAY), means)


def _fading(days: Array) -> Array:
    return np.exp2(-np.maximum(days, 0) / formula.HALF_LIFE_DAYS)


def _scores(net: Array, weight: Array) -> Array:
    return np.asarray(np.rint(50 * (1 + net / (weight + formula.PRIOR_POSTS))), int)


def _turning(days: _Days, chosen: Array) -> Array:
    """The people, among those whose days are chosen, who have turned."""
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
    merits = np.where(places >= formula.LEAST_ADVOCATE_DAYS - 1, _scores(net, weight) << 32 | places, 0)
    best = np.maximum.reduceat(merits, starts)
    since = places > np.repeat(best & 0xFFFF_FFFF, lengths)
    against = np.add.reduceat(support * since, starts) < formula.TURNED_SUPPORT * np.add.reduceat(
        since * 1, starts
    )
    return np.asarray(people[starts][(best >> 32 >= formula.ADVOCATE_SCORE) & against])


class Crowd:
    """Each array has a value for each person."""

    def __init__(self, table: Table, as_of_ms: int) -> None:
        self._table, days = table, _days(table)
        self._posts = np.bincount(table.people)
        count = len(self._posts)
        shares = days.weight * _fading(as_of_ms // DAY_MS - days.number)
        self._sums = [np.bincount(days.person, shares * mean, count) for mean in (1, *days.means)]
        self._days = np.bincount(days.person, minlength=count)
        self._scores = _scores(self._sums[1], self._sums[0])
        self._standings = np.full(count, _STANDINGS.index("neutral"))
        is_advocate = (self._scores >= formula.ADVOCATE_SCORE) & (self._days >= formula.LEAST_ADVOCATE_DAYS)
        self._standings[is_advocate] = _STANDINGS.index("advocate")
        turning = _turning(days, self._days[days.person] > formula.LEAST_ADVOCATE_DAYS)
        self._standings[turning] = _STANDINGS.index("turning")
        self._standings[self._scores <= formula.DETRACTOR_SCORE] = _STANDINGS.index("detractor")
        self._latest = [self._latest_row(flag) for flag in (HAS_FOLLOWERS, HAS_NAME, HAS_AUTHOR)]

    def _latest_row(self, flag: int) -> Array:
        rows, latest = np.flatnonzero(self._table.rows["has"] & flag), np.full(len(self._posts), -1)
        np.maximum.at(latest, self._table.people[rows], rows)
        return latest

    def top(self, standing: Standing | None, limit: int) -> list[Author]:
        """Best first, but detractors worst first. Ties go by posts, and then to the latest to post."""
        wanted = self._latest[-1] >= 0
        people = np.flatnonzero(
            wanted & (self._standings == _STANDINGS.index(standing)) if standing else wanted
        )
        scores = 100 - self._scores[people] if standing == "detractor" else self._scores[people]
        merits = scores << 56 | self._posts[people] << 28 | self._latest[-1][people]
        return [self._author(person) for person in people[np.argsort(-merits)[:limit]].tolist()]

    def _author(self, person: int) -> Author:
        rows = sorted({int(latest[person]) for latest in self._latest} - {-1})
        sums = formula.Sums(*(float(each[person]) for each in self._sums))
        return Author(
            sums.advocacy(_STANDINGS[self._standings[person]], int(self._days[person])),
            int(self._posts[person]),
            int(self._table.rows["time_ms"][rows[-1]]),
            tuple(map(self._table.name_of, rows)),
        )

    def stances(self) -> tuple[Counter[str], Counter[str]]:
        """Of the advocates' replies, and of the others'."""
        by_advocate = self._standings[self._table.people] == _STANDINGS.index("advocate")
        ours, theirs = (
            Counter(
                {
                    stance: int(np.count_nonzero(own == place))
                    for place, stance in enumerate(STANCES)
                    if stance
                }
            )
            for own in (self._table.rows["stance"][chosen] for chosen in (by_advocate, ~by_advocate))
        )
        return Counter[str](ours), Counter[str](theirs)
