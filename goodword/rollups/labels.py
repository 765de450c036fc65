"""Cognitive labels, and what moved the score: `scores.labels` and `scores.weights`, on a table. Pure."""

from typing import NamedTuple

import numpy as np

from goodword.rollups.table import SIGN_OF_LABEL, UNSCORED, Array, Table, distinct_pairs, numbered
from goodword.scores import labels as formula
from goodword.scores.image import SIGNS
from goodword.scores.labels import CognitiveLabel
from goodword.scores.weights import LEAST_AUTHORS, MOST_POSTS_AN_AUTHOR, largest_first


class Labelling(NamedTuple):
    ranked: list[CognitiveLabel]
    # A pair for each label of each post, in order: the label's place in `ranked`, and the row.
    places: Array
    rows: Array


def _clustered(table: Table, entries: Array, people: Array) -> tuple[list[CognitiveLabel], Array]:
    """The labels, and the number of each entry's, or -1."""
    authors = np.bincount(distinct_pairs(entries, people)[0], minlength=len(table.entries))
    said = np.flatnonzero(authors)
    kept = said[np.lexsort((table.entries["code"][said], -authors[said]))[: formula.MOST_WORDINGS]]
    keys = list(map(table.words_of, kept.tolist()))
    label_of = formula.clusters(zip(keys, authors[kept].tolist(), strict=True))
    numbers = {label: number for number, label in enumerate(dict.fromkeys(label_of.values()))}
    senses, count = numbered(table.entries["topic"][said])
    of_sense, of_entry = np.full(count, -1), np.full(len(table.entries), -1)
    of_sense[senses[np.searchsorted(said, kept)]] = [numbers[label_of[sense]] for sense, _ in keys]
    of_entry[said] = of_sense[senses]
    return list(numbers), of_entry


def labelling(table: Table, counted: Array | None = None) -> Labelling:
    """Of the rows that are `counted`, or of all. The labels have no examples yet."""
    counted = np.ones(len(table.rows), bool) if counted is None else counted
    entries, rows = (column[counted[table.use_rows]] for column in (table.use_entries, table.use_rows))
    labels, of_entry = _clustered(table, entries, table.people[rows])
    numbers, rows = (column[of_entry[entries] >= 0] for column in (of_entry[entries], rows))
    by_author, _, uses = distinct_pairs(numbers, table.people[rows])
    tallies = (
        np.bincount(by_author, np.minimum(uses, formula.MOST_USES_AN_AUTHOR), len(labels)).astype(int),
        np.bincount(distinct_pairs(numbers, rows)[0], minlength=len(labels)),
        np.bincount(by_author, minlength=len(labels)),
    )
    for label, own in zip(labels, np.stack(tallies, axis=1).tolist(), strict=True):
        label.uses, label.posts, label.authors = own
    ranked = formula.ranked(labels, int(np.count_nonzero(np.bincount(table.people[counted]))))
    place_of = {label: place for place, label in enumerate(ranked)}
    places = np.array([place_of[label] for label in labels], int)[numbers]
    return Labelling(ranked, *distinct_pairs(places, rows)[:2])


def _with_examples(table: Table, found: Labelling, place: int) -> CognitiveLabel:
    newest: dict[int, int] = {}
    for row in found.rows[slice(*np.searchsorted(found.places, [place, place + 1]))][::-1]:
        newest.setdefault(table.people[row], int(row))
        if len(newest) == formula.EXAMPLES:
            break
    found.ranked[place].examples = list(map(table.name_of, newest.values()))
    return found.ranked[place]


def top_labels(table: Table, limit: int) -> list[CognitiveLabel]:
    found = labelling(table)
    return [_with_examples(table, found, place) for place in range(min(limit, len(found.ranked)))]


def top_movers(
    table: Table, net_before: float, change: int, limit: int
) -> list[tuple[CognitiveLabel, float]]:
    scored = table.rows["label"] != UNSCORED
    found = labelling(table, scored)
    counts = np.array([label.authors >= LEAST_AUTHORS for label in found.ranked], bool)
    places, rows = found.places[counts[found.places]], found.rows[counts[found.places]]
    best_rank = np.full(len(scored), np.inf)
    np.minimum.at(best_rank, rows, np.cumsum(counts, dtype=float)[places])
    posts = np.bincount(table.people, scored)[table.people]
    weights = scored * np.minimum(1, MOST_POSTS_AN_AUTHOR / np.maximum(posts, 1)) * (1 + best_rank**-0.5)
    pulls = weights * (SIGN_OF_LABEL[table.rows["label"]] - net_before)
    pulls[pulls * change < 0] = 0
    agrees = np.array([SIGNS[label.polarity] * change > 0 for label in found.ranked], bool)
    places, rows = (column[agrees[places] & (pulls[rows] != 0)] for column in (places, rows))
    own = np.bincount(places, pulls[rows] / np.bincount(rows)[rows])
    with_it = float(pulls.sum())
    place_of = {found.ranked[place]: place for place in np.flatnonzero(own).tolist()}
    parts = largest_first((label, change * float(own[place]) / with_it) for label, place in place_of.items())
    return [(_with_examples(table, found, place_of[label]), points) for label, points in parts[:limit]]
