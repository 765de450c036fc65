"""What people say of a brand: its cognitive labels, and those that moved its score."""

from collections.abc import Iterable
from itertools import chain

from typing_extensions import TypedDict

from goodword.analytics.formulas.clusters import CognitiveLabel
from goodword.analytics.formulas.image import NEUTRAL_SCORE
from goodword.analytics.formulas.labels import LABEL_COLUMNS, Labelling
from goodword.analytics.formulas.weights import movers
from goodword.analytics.selection import Selection
from goodword.analytics.tables import table_of
from goodword.domain.mentions import Label
from goodword.store.filters import Filter, Is

_MAX_WORDINGS = 5


class LabelRow(TypedDict):
    brand: str
    rank: int
    label: str
    sentiment: Label
    tf_mf: float
    posts: int
    authors: int
    wordings: list[str]
    # The ids of the newest posts by different authors.
    examples: list[str]


class MoverRow(TypedDict):
    label: str
    sentiment: Label
    points: float
    posts: int
    examples: list[str]


def saying(brand: str, label: CognitiveLabel) -> Filter:
    return Is("sense", *(f"{sense} {brand}" for sense in label.senses))


def _labelling(selection: Selection) -> Labelling:
    """Label one brand's posts. A filter changes a label's counts, and never what it is made of."""
    labels = clustered(selection) if selection.is_filtered else None
    return Labelling(table_of(selection, LABEL_COLUMNS), labels)


def _labels(selection: Selection) -> list[CognitiveLabel]:
    return _labelling(selection).labels


def clustered(selection: Selection) -> list[CognitiveLabel]:
    """The labels of all of one brand's posts in the period."""
    return selection.unfiltered().cached(_labels)


def _examples(selection: Selection, found: Labelling, places: Iterable[int]) -> list[list[str]]:
    """Read the ids of some labels' examples, which are too large to read of every post."""
    names, rows = ("time_ms", "person", "wordings"), list(map(found.examples, places))
    wanted = list(chain.from_iterable(rows))
    times, people, wordings = (found.table[name][wanted].tolist() for name in names)
    alike = selection.filter & Is("time_ms", *set(times))
    *columns, ids = selection.store.columns(alike, (*names, "post_id"))
    id_of = dict(zip(zip(*columns, strict=True), ids, strict=True))
    by_row = dict(zip(wanted, map(id_of.get, zip(times, people, wordings, strict=True)), strict=True))
    return [[id_ for row in own if (id_ := by_row[row]) is not None] for own in rows]


def _label_rows(selection: Selection, limit: int | None) -> list[LabelRow]:
    found = _labelling(selection)
    return [
        {
            "brand": selection.name,
            "rank": place + 1,
            "label": found.labels[place].name,
            "sentiment": found.labels[place].polarity,
            "tf_mf": float(f"{found.tf_mf[place]:.3g}"),
            "posts": int(found.posts[place]),
            "authors": int(found.authors[place]),
            "wordings": found.labels[place].wordings[:_MAX_WORDINGS],
            "examples": examples,
        }
        for place, examples in enumerate(_examples(selection, found, range(len(found.labels))[:limit]))
    ]


def label_rows(selection: Selection, limit: int | None = None) -> list[LabelRow]:
    """Each brand's labels by rank, up to `limit`."""
    return selection.of_each_brand(_label_rows, limit)


def mover_rows(selection: Selection, score_before: int, change: int) -> list[MoverRow]:
    """The labels that most pulled one brand's score the way that it went in the period."""
    found = _labelling(selection)
    points = movers(found, score_before / NEUTRAL_SCORE - 1, change)
    return [
        {
            "label": found.labels[place].name,
            "sentiment": found.labels[place].polarity,
            "points": round(points[place], 1),
            "posts": int(found.posts[place]),
            "examples": examples,
        }
        for place, examples in zip(points, _examples(selection, found, points), strict=True)
    ]
