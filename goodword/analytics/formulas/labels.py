"""A brand's cognitive labels, counted and ranked by TF-MF. Pure."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from operator import itemgetter

import numpy as np

from goodword.analytics.formulas.arrays import Array, Table, distinct_pairs, run_starts
from goodword.analytics.formulas.clusters import CognitiveLabel, clusters
from goodword.nlp.senses import Sense

LABEL_COLUMNS = ("time_ms", "person", "sign", "wordings")
# Only so many are clustered: those that the most authors use.
MAX_WORDINGS = 5000
MAX_USES_AN_AUTHOR = 3
EXAMPLES = 3


class Labelling:
    """Which posts of a table have which labels, the most important first. By default it clusters its own."""

    def __init__(self, table: Table, clustered: Sequence[CognitiveLabel] | None = None) -> None:
        self.table = table
        codes, self.people = np.unique(table["person"], return_inverse=True)
        uses, rows = _uses(table["wordings"])
        if clustered is None:
            clustered = clusters(_commonest(uses, self.people[rows]))
        number_of = {sense: number for number, label in enumerate(clustered) for sense in label.senses}
        senses = map(itemgetter(0), map(str.partition, uses, repeat("\t")))
        numbers = np.fromiter(map(number_of.get, senses, repeat(-1)), int, len(uses))
        numbers, rows = numbers[numbers >= 0], rows[numbers >= 0]

        by_author, _, times = distinct_pairs(numbers, self.people[rows])
        authors = np.bincount(by_author, minlength=len(clustered))
        counted = np.bincount(by_author, np.minimum(times, MAX_USES_AN_AUTHOR), len(clustered))
        tf_mf = (counted * authors / (counted.sum() * len(codes) or 1)).tolist()
        used = np.flatnonzero(authors).tolist()
        ranked = sorted(used, key=lambda n: (-tf_mf[n], clustered[n].name, clustered[n].polarity))
        place_of = np.zeros(len(clustered), int)
        place_of[ranked] = np.arange(len(ranked))
        # A pair for each label of each post, in order: the label's place in `labels`, and the row.
        self.places, self.rows, _ = distinct_pairs(place_of[numbers], rows)
        self.labels, self.tf_mf = [clustered[n] for n in ranked], [tf_mf[n] for n in ranked]
        self.posts, self.authors = np.bincount(self.places), authors[ranked]

    def examples(self, place: int) -> list[int]:
        """The rows of a label's newest posts by different authors, newest first."""
        newest: dict[int, int] = {}
        for row in self.rows[slice(*self.places.searchsorted([place, place + 1]))][::-1]:
            newest.setdefault(self.people[row], int(row))
            if len(newest) == EXAMPLES:
                break
        return list(newest.values())


def _uses(column: Array) -> tuple[list[str], Array]:
    """Each use of a sense and its wording, with its row."""
    rows = np.flatnonzero(column)
    said = column[rows].tolist()
    lengths = np.fromiter(map(str.count, said, repeat("\n")), int, len(said)) + 1
    return "\n".join(said).split("\n") if said else [], np.repeat(rows, lengths)


def _commonest(uses: list[str], people: Array) -> Iterator[tuple[Sense, str, int]]:
    """The senses and wordings that the most people use, with their numbers. Ties go to the earliest."""
    order = np.argsort(hashes := np.fromiter(map(hash, uses), int, len(uses)))
    starts = run_starts(hashes[order])
    firsts = np.minimum.reduceat(order, starts)
    pairs = distinct_pairs(np.repeat(firsts, np.diff(starts, append=len(order))), people[order])
    authors = np.bincount(pairs[0])
    commonest = np.sort(-authors[firsts] << 32 | firsts)[:MAX_WORDINGS] & 0xFFFF_FFFF
    for first, count in zip(commonest.tolist(), authors[commonest].tolist(), strict=True):
        sense, _, wording = uses[first].partition("\t")
        yield sense, wording, count
