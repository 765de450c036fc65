"""A brand's cognitive labels, counted and ranked by TF-MF. Pure."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from goodword.analytics.formulas.clusters import CognitiveLabel, clusters
from goodword.analytics.formulas.sheets import ENTRY
from goodword.analytics.formulas.table import MAX_TALLIED, Array, Table, distinct_pairs
from goodword.nlp.senses import Sense

# Only so many are clustered: those that the most authors use.
MAX_WORDINGS = 5000
MAX_USES_AN_AUTHOR = 3
EXAMPLES = 3


class Labelling(NamedTuple):
    """Which posts of a table have which labels."""

    table: Table
    labels: list[CognitiveLabel]
    # A pair for each label of each post, in order: the label's place in `labels`, and the row.
    places: Array
    rows: Array

    def examples(self, place: int) -> list[tuple[int, str]]:
        """The time and id of a label's newest posts by different authors, newest first."""
        newest: dict[int, int] = {}
        for row in self.rows[slice(*np.searchsorted(self.places, [place, place + 1]))][::-1]:
            newest.setdefault(self.table.people[row], int(row))
            if len(newest) == EXAMPLES:
                break
        return [(int(self.table.rows["time_ms"][row]), self.table.name_of(row)) for row in newest.values()]

    def with_examples(self, place: int) -> CognitiveLabel:
        self.labels[place].examples = [id_ for _, id_ in self.examples(place)]
        return self.labels[place]


def _commonest_wordings(tables: Iterable[Table], most: int) -> tuple[list[tuple[Sense, str]], Array, Array]:
    """Each one's words, entry and number of authors, the commonest first."""
    words: list[tuple[Sense, str]] = []
    entries, authors = np.empty(0, ENTRY), np.empty(0, int)
    for table in tables:
        own = np.bincount(distinct_pairs(table.use_entries, table.people[table.use_rows])[0])
        said = np.flatnonzero(own)
        entries = np.concatenate((entries, table.entries[said]))
        _, firsts, numbers = np.unique(entries["code"], return_index=True, return_inverse=True)
        authors = np.bincount(numbers, np.concatenate((authors, own[said]))).astype(int)
        commonest = np.argsort(-authors, kind="stable")[:most]
        kept, known, places = firsts[commonest], len(words), said.tolist()
        words = [words[n] if n < known else table.words_of(places[n - known]) for n in kept.tolist()]
        entries, authors = entries[kept], authors[commonest]
    return words, entries, authors


class _Tally:
    """Made from some tables, and then given each again. No person may be in two of them."""

    def __init__(self, tables: Iterable[Table], most_tallied: int) -> None:
        words, entries, authors = (each[:MAX_WORDINGS] for each in _commonest_wordings(tables, most_tallied))
        label_of = clusters(zip(words, np.asarray(authors).tolist(), strict=True))
        number_of = {label: number for number, label in enumerate(dict.fromkeys(label_of.values()))}
        self.labels = list(number_of)
        self._senses, firsts = np.unique(np.asarray(entries)["topic"], return_index=True)
        self._numbers = np.array([number_of[label_of[words[first][0]]] for first in firsts.tolist()], int)
        self._counts = np.zeros((3, len(self.labels)), int)
        self._authors = 0

    def add(self, table: Table) -> tuple[Array, Array]:
        """Gives a pair for each label of each post, in order: the label's number, and the row."""
        senses, count = table.entries["topic"], len(self.labels)
        places = np.searchsorted(self._senses, senses)
        is_labelled = np.append(self._senses, np.uint64(0))[places] == senses
        counted = is_labelled[table.use_entries]
        numbers, rows = self._numbers[places[table.use_entries[counted]]], table.use_rows[counted]
        by_author, _, uses = distinct_pairs(numbers, table.people[rows])
        numbers, rows, _ = distinct_pairs(numbers, rows)
        self._counts += (
            np.bincount(by_author, np.minimum(uses, MAX_USES_AN_AUTHOR), count).astype(int),
            np.bincount(numbers, minlength=count),
            np.bincount(by_author, minlength=count),
        )
        self._authors += int(table.people.max(initial=-1)) + 1
        return numbers, rows

    def ranked(self) -> list[int]:
        """The labels' numbers, the most important first. It sets their counts and TF-MF."""
        all_uses, merits = int(self._counts[0].sum()), []
        for number, (label, counts) in enumerate(zip(self.labels, self._counts.T.tolist(), strict=True)):
            label.uses, label.posts, label.authors = counts
            label.tf_mf = label.uses * label.authors / (all_uses * self._authors)
            merits.append((-label.tf_mf, label.name, label.polarity, number))
        return [number for *_, number in sorted(merits)]


def labelling(table: Table) -> Labelling:
    """With the most important label first. They have no examples yet."""
    tally = _Tally([table], MAX_WORDINGS)
    numbers, rows = tally.add(table)
    ranked = tally.ranked()
    places, rows, _ = distinct_pairs(np.argsort(ranked)[numbers], rows)
    return Labelling(table, [tally.labels[number] for number in ranked], places, rows)


def top_labels(table: Table, limit: int) -> list[CognitiveLabel]:
    found = labelling(table)
    return [found.with_examples(place) for place in range(min(limit, len(found.labels)))]


def rank_labels(read: Callable[[], Iterable[Table]]) -> list[CognitiveLabel]:
    """Every label of any number of posts. `read` is called twice, and gives tables that share no person."""
    tally = _Tally(read(), MAX_TALLIED)
    newest: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for table in read():
        found = Labelling(table, tally.labels, *tally.add(table))
        for number in np.unique(found.places).tolist():
            examples = newest[number] + found.examples(number)
            newest[number] = sorted(examples, key=lambda example: -example[0])[:EXAMPLES]
    for number, examples in newest.items():
        tally.labels[number].examples = [id_ for _, id_ in examples]
    return [tally.labels[number] for number in tally.ranked()]
