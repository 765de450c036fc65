"""Public sets of named entities in posts, mapped to our types."""

from collections.abc import Iterator
from pathlib import Path

from goodword.nlp.cleaning import Span
from goodword.training.conll import parse_conll
from goodword.training.datasets.files import read_lines
from goodword.training.example import Allowed, Example, Split, Tagging, hashed_split

OUR_TYPES: dict[str, Allowed] = {
    "corporation": ("organization",),
    "group": ("organization",),
    "ORG": ("organization",),
    "product": ("product",),
    "person": ("person",),
    "PER": ("person",),
    "location": ("location",),
    "LOC": ("location",),
    "creative-work": ("other",),
    "MISC": ("other", "product"),
}


def _posts(path: Path) -> Iterator[tuple[str, dict[Span, Allowed]]]:
    for post in parse_conll(read_lines(path), path.name):
        yield post.text, {(start, end): OUR_TYPES[kind] for start, end, kind in post.entities}


def _official_splits(folder: Path, names: dict[Split, str]) -> Iterator[Example]:
    for split, name in names.items():
        for text, spans in _posts(folder / name):
            yield Example(text, split, entities=Tagging(spans))


def wnut(root: Path) -> Iterator[Example]:
    return _official_splits(
        root / "wnut17",
        {"train": "wnut17train.conll", "dev": "emerging.dev.conll", "test": "emerging.test.annotated"},
    )


def tweebank(root: Path) -> Iterator[Example]:
    return _official_splits(
        root / "tweebank_ner",
        {"train": "en_tweet.train.txt", "dev": "en_tweet.dev.txt", "test": "en_tweet.test.txt"},
    )


def broad_twitter_corpus(root: Path) -> Iterator[Example]:
    for path in sorted((root / "btc/CONLL-format/data").iterdir()):
        for text, spans in _posts(path):
            # Section F is the corpus's own test split.
            split = "test" if path.name.startswith("f.") else hashed_split(text)
            yield Example(text, split, entities=Tagging(spans, unmarked=("product", "other")))
