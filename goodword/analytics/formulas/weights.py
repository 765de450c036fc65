"""How much each post weighs in the image score, and which labels move it. Pure."""

from collections.abc import Sequence

import numpy as np

from goodword.analytics.formulas.arrays import Array, Table
from goodword.analytics.formulas.labels import Labelling
from goodword.domain.mentions import SIGNS
from goodword.domain.scores import Hour

MAX_MOVERS = 5
_MAX_POSTS_AN_AUTHOR = 2
# What one person alone says is not yet part of a brand's image.
_MIN_AUTHORS = 2


def _weigh(found: Labelling) -> tuple[Array, Array, Array]:
    """Each row's weight, and the places and rows of the labels that have enough authors to count."""
    scored, counts = ~np.isnan(found.table["sign"]), found.authors >= _MIN_AUTHORS
    places, rows = found.places[counts[found.places]], found.rows[counts[found.places]]
    best_rank = np.full(len(scored), np.inf)
    np.minimum.at(best_rank, rows, np.cumsum(counts, dtype=float)[places])
    posts = np.bincount(found.people, scored)[found.people]
    shares = scored * np.minimum(1, _MAX_POSTS_AN_AUTHOR / np.maximum(posts, 1))
    weights = shares * (1 + best_rank**-0.5)
    # Labels shift weight between posts and add none, so that the interval still counts voices.
    return weights * (shares.sum() / (weights.sum() or 1)), places, rows


def weigh_hours(hours: Sequence[Hour], table: Table) -> list[Hour]:
    """Set the hours' weights from a table of their mentions, or of a sample that stands for the rest."""
    places = np.maximum(np.searchsorted([hour.start_ms for hour in hours], table["time_ms"], "right") - 1, 0)
    # In the order of `Counts`.
    cells, size = places * 4 + np.nan_to_num(table["sign"] + 1, nan=3).astype(int), len(hours) * 4
    posts = np.bincount(cells, minlength=size)
    means = np.divide(
        np.bincount(cells, _weigh(Labelling(table))[0], size), posts, np.ones(size), where=posts > 0
    )
    sums = np.round(np.array([hour.counts for hour in hours]) * means.reshape(-1, 4), 9)[:, :3].tolist()
    return [hour._replace(weights=tuple(own)) for hour, own in zip(hours, sums, strict=True)]


def movers(found: Labelling, net_before: float, change: int) -> dict[int, float]:
    """The places of the labels that pulled the way that the score went, with their parts of `change`."""
    weights, places, rows = _weigh(found)
    pulls = weights * (np.nan_to_num(found.table["sign"]) - net_before)
    pulls[pulls * change < 0] = 0
    agrees = np.array([SIGNS[label.polarity] * change > 0 for label in found.labels], bool)
    pulling = agrees[places] & (pulls[rows] != 0)
    places, rows = places[pulling], rows[pulling]
    own = np.bincount(places, pulls[rows] / np.bincount(rows)[rows])
    # Rounded, so that the order of a sum can't break a tie.
    points = np.round(change * own / (pulls.sum() or 1), 9).tolist()
    largest = sorted(np.flatnonzero(own).tolist(), key=lambda n: (-abs(points[n]), found.labels[n].name))
    return {place: points[place] for place in largest[:MAX_MOVERS]}
