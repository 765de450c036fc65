"""Public sets of named entities in posts, mapped to our types."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from goodword.analysis.cleaning import Span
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


def read_conll(path: Path) -> Iterator[tuple[str, dict[Span, Allowed]]]:
    rows = (line.split() for line in read_lines(path) if not line.startswith("-DOCSTART-"))
    for has_tokens, post in groupby(rows, key=bool):
        if not has_tokens:
            continue
        text, spans = "", dict[Span, Allowed]()
        for token, *_, tag in (row for row in post if len(row) > 1):
            # Some sets split the sign from its handle or hashtag.
            glued = not text or text.endswith((" @", " #")) or text in ("@", "#")
            start = len(text) + (not glued)
            text += token if glued else f" {token}"
            if tag == "O":
                continue
            if spans and (tag.startswith("I-") or (glued and next(reversed(spans))[1] == start)):
                (start, _), _ = spans.popitem()
            spans[start, len(text)] = OUR_TYPES[tag[2:]]
        yield text, spans


def _official_splits(folder: Path, names: dict[Split, str]) -> Iterator[Example]:
    for split, name in names.items():
        for text, spans in read_conll(folder / name):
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
        for text, spans in read_conll(path):
            # Section F is the corpus's own test split.
            split = "test" if path.name.startswith("f.") else hashed_split(text)
            yield Example(text, split, entities=Tagging(spans, unmarked=("product", "other")))
