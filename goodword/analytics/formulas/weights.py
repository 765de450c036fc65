"""How much each post weighs in the image score, and which labels move it. Pure."""

from collections.abc import Sequence

import numpy as np

from goodword.analytics.formulas.clusters import CognitiveLabel
from goodword.analytics.formulas.image import SIGNS, Hour, Weighed
from goodword.analytics.formulas.labels import Labelling, labelling
from goodword.analytics.formulas.sheets import LABELS
from goodword.analytics.formulas.table import SIGN_OF_LABEL, UNSCORED, Array, Table

MAX_MOVERS = 5
# What moved a score is found among so many of the newest.
MAX_MOVING_MENTIONS = 20_000
_MAX_POSTS_AN_AUTHOR = 2
# What one person alone says is not yet part of a brand's image.
_MIN_AUTHORS = 2


def _weigh(table: Table) -> tuple[Array, Labelling]:
    """Each row's weight, and the labels that have enough authors to count."""
    found, scored = labelling(table), table.rows["label"] != UNSCORED
    counts = np.array([label.authors >= _MIN_AUTHORS for label in found.labels], bool)
    found = found._replace(places=found.places[counts[found.places]], rows=found.rows[counts[found.places]])
    best_rank = np.full(len(scored), np.inf)
    np.minimum.at(best_rank, found.rows, np.cumsum(counts, dtype=float)[found.places])
    posts = np.bincount(table.people, scored)[table.people]
    shares = scored * np.minimum(1, _MAX_POSTS_AN_AUTHOR / np.maximum(posts, 1))
    weights = shares * (1 + best_rank**-0.5)
    # Labels shift weight between posts and add none, so that the interval still counts voices.
    return weights * (shares.sum() / (weights.sum() or 1)), found


def weigh_hours(hours: Sequence[Hour], table: Table) -> list[Weighed]:
    """The table has the hours' mentions, or a sample, whose mean weights then stand for the rest."""
    places = np.searchsorted([hour.start_ms for hour in hours], table.rows["time_ms"], "right") - 1
    cells, size = places * len(LABELS) + table.rows["label"], len(hours) * len(LABELS)
    posts = np.bincount(cells, minlength=size)
    means = np.divide(np.bincount(cells, _weigh(table)[0], size), posts, np.ones(size), where=posts > 0)
    counts = np.array([[getattr(hour, label) for label in SIGNS] for hour in hours])
    sums = np.round(counts * means.reshape(len(hours), -1)[:, :UNSCORED], 9).tolist()
    return [Weighed(hour, *own) for hour, own in zip(hours, sums, strict=True)]


def movers(table: Table, net_before: float, change: int) -> list[tuple[CognitiveLabel, float]]:
    """The labels that pulled the way that the score went, each with its part of `change`, largest first."""
    weights, found = _weigh(table)
    pulls = weights * (SIGN_OF_LABEL[table.rows["label"]] - net_before)
    pulls[pulls * change < 0] = 0
    agrees = np.array([SIGNS[label.polarity] * change > 0 for label in found.labels], bool)
    pulling = agrees[found.places] & (pulls[found.rows] != 0)
    places, rows = found.places[pulling], found.rows[pulling]
    own = np.bincount(places, pulls[rows] / np.bincount(rows)[rows])
    # Rounded, so that the order of a sum can't break a tie.
    points = np.round(change * own / (pulls.sum() or 1), 9).tolist()
    largest = sorted(np.flatnonzero(own).tolist(), key=lambda n: (-abs(points[n]), found.labels[n].name))
    return [(found.with_examples(place), points[place]) for place in largest[:MAX_MOVERS]]
