"""A brand's cognitive labels, counted and ranked by TF-MF. Pure."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, repeat

import numpy as np

from goodword.analytics.formulas.arrays import Array, Table, distinct_pairs
from goodword.analytics.formulas.clusters import CognitiveLabel, clusters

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
        wordings, numbers, rows = _uses(table["wordings"])
        if clustered is None:
            authors = np.bincount(distinct_pairs(numbers, self.people[rows])[0])
            commonest = np.argsort(-authors, kind="stable")[:MAX_WORDINGS]
            words = (
                (*wordings[number].partition("\t"), count)
                for number, count in zip(commonest.tolist(), authors[commonest].tolist(), strict=True)
            )
            clustered = clusters(((sense, wording), count) for sense, _, wording, count in words)
        number_of = {sense: number for number, label in enumerate(clustered) for sense in label.senses}
        numbers = np.array([number_of.get(each[: each.index("\t")], -1) for each in wordings], int)[numbers]
        numbers, rows = numbers[numbers >= 0], rows[numbers >= 0]

        by_author, _, uses = distinct_pairs(numbers, self.people[rows])
        authors = np.bincount(by_author, minlength=len(clustered))
        uses = np.bincount(by_author, np.minimum(uses, MAX_USES_AN_AUTHOR), len(clustered))
        tf_mf = (uses * authors / (uses.sum() * len(codes) or 1)).tolist()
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


def _uses(column: Array) -> tuple[list[str], Array, Array]:
    """The distinct senses and wordings and, for each use of one, its number and its row."""
    rows = np.flatnonzero(column)
    said = column[rows].tolist()
    uses = "\n".join(said).split("\n") if said else []
    number_of = defaultdict[str, int](count().__next__)
    numbers = np.fromiter(map(number_of.__getitem__, uses), int, len(uses))
    return list(number_of), numbers, np.repeat(rows, np.fromiter(map(str.count, said, repeat("\n")), int) + 1)
