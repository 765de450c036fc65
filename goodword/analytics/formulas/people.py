"""Who leads in a crowd, and how its members answer the brand. Pure."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from goodword.analytics.formulas.advocates import STANDINGS, Advocacy, Crowd, Standing
from goodword.analytics.formulas.sheets import HAS_AUTHOR, HAS_FOLLOWERS, HAS_NAME, STANCES
from goodword.analytics.formulas.table import Array


class Author(NamedTuple):
    advocacy: Advocacy
    posts: int
    last_ms: int
    # Of their latest mentions that have followers, a name, and anything at all. Oldest first.
    keys: tuple[str, ...]


def _latest_rows(crowd: Crowd, flag: int) -> Array:
    rows, latest = np.flatnonzero(crowd.table.rows["has"] & flag), np.full(len(crowd.posts), -1)
    np.maximum.at(latest, crowd.table.people[rows], rows)
    return latest


def top_authors(crowd: Crowd, standing: Standing | None, limit: int) -> list[Author]:
    """Best first, but detractors worst first. Ties go by posts, and then to the latest to post."""
    latest = np.stack([_latest_rows(crowd, flag) for flag in (HAS_FOLLOWERS, HAS_NAME, HAS_AUTHOR)])
    wanted = latest[-1] >= 0
    people = np.flatnonzero(wanted & (crowd.standings == STANDINGS.index(standing)) if standing else wanted)
    scores = 100 - crowd.scores[people] if standing == "detractor" else crowd.scores[people]
    people = people[np.argsort(-(scores << 56 | crowd.posts[people] << 28 | latest[-1][people]))[:limit]]
    authors = []
    for person, found in zip(people.tolist(), crowd.advocacies(people), strict=True):
        rows = sorted(set(latest[:, person].tolist()) - {-1})
        last_ms, keys = int(crowd.table.rows["time_ms"][rows[-1]]), tuple(map(crowd.table.name_of, rows))
        authors.append(Author(found, int(crowd.posts[person]), last_ms, keys))
    return authors


def stances(crowd: Crowd) -> tuple[Counter[str], Counter[str]]:
    """Of the advocates' replies, and of the others'."""

    def count(chosen: Array) -> Counter[str]:
        counts = np.bincount(crowd.table.rows["stance"][chosen], minlength=len(STANCES)).tolist()
        return Counter({stance: own for stance, own in zip(STANCES, counts, strict=True) if stance})

    by_advocate = crowd.standings[crowd.table.people] == STANDINGS.index("advocate")
    return count(by_advocate), count(~by_advocate)
