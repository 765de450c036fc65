"""Public sets of review sentences that pair each aspect with the words that judge it."""

from ast import literal_eval
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from goodword.nlp.cleaning import Span
from goodword.nlp.heads import SENTIMENTS
from goodword.training.datasets.files import read_lines, read_tsv
from goodword.training.example import Allowed, Example, OpinionLabel, Split, Tagging

_POLARITIES = dict(zip(("NEG", "NEU", "POS"), SENTIMENTS, strict=True))
# ACOS names a category ENTITY#ATTRIBUTE, and its lines fall elsewhere than ours. The first match counts.
_CATEGORIES: dict[str, Allowed] = {
    "#PRICE": ("price",),
    "SERVICE#": ("service",),
    "SUPPORT#": ("service",),
    "WARRANTY#": ("service",),
    "SHIPPING#": ("delivery",),
    "FOOD#QUALITY": ("quality",),
    "DRINKS#QUALITY": ("quality",),
    "#QUALITY": ("quality", "reliability"),
    "#OPERATION_PERFORMANCE": ("quality", "reliability"),
    "#DESIGN_FEATURES": ("design", "size", "weight", "appearance"),
    "#PORTABILITY": ("size", "weight"),
    "#USABILITY": ("design",),
    "#STYLE_OPTIONS": ("size", "appearance", "quality", "other"),
    "AMBIENCE#": ("appearance", "design", "size", "other"),
    "LOCATION#": ("other",),
    "#GENERAL": ("quality", "other"),
}


def _span_of_words(text: str, first: int, last: int) -> Span:
    starts = [0, *accumulate(len(word) + 1 for word in text.split(" "))]
    return starts[first], starts[last + 1] - 1


def _example(text: str, split: Split, opinion_labels: Sequence[OpinionLabel]) -> Example:
    aspects: dict[Span, Allowed] = {found.target: ("aspect",) for found in opinion_labels if found.target}
    # These sets leave an aspect unmarked where nothing is said of it.
    return Example(text, split, aspects=Tagging(aspects, ("aspect",)), opinion_labels=tuple(opinion_labels))


def read_triplets(path: Path, split: Split) -> Iterator[Example]:
    for line in read_lines(path):
        text, triplets = line.split("####")
        opinion_labels = [
            OpinionLabel(
                _span_of_words(text, opinion[0], opinion[-1]),
                _span_of_words(text, aspect[0], aspect[-1]),
                _POLARITIES[polarity],
            )
            for aspect, opinion, polarity in literal_eval(triplets)
        ]
        yield _example(text, split, opinion_labels)


def aste(root: Path) -> Iterator[Example]:
    for folder in sorted((root / "aste_v2").glob("1*")):
        yield from read_triplets(folder / "train_triplets.txt", "train")
        # The later years' dev sentences are the training sentences of other sets.
        yield from read_triplets(folder / "dev_triplets.txt", "dev" if "14" in folder.name else "train")


def _quad(text: str, quad: str) -> OpinionLabel:
    aspect, category, polarity, opinion = quad.split(" ")

    def span(words: str) -> Span | None:
        first, end = map(int, words.split(","))
        return _span_of_words(text, first, end - 1) if 0 <= first < end else None

    ours = next((ours for part, ours in _CATEGORIES.items() if part in category), ())
    return OpinionLabel(span(opinion), span(aspect), SENTIMENTS[int(polarity)], ours)


def acos(root: Path) -> Iterator[Example]:
    for path in sorted((root / "acos/data").glob("*/*_quad_*")):
        if "test" not in path.name:
            for text, *quads in read_tsv(path):
                yield _example(text, "train", [_quad(text, quad) for quad in quads])
