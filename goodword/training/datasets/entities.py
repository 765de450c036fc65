"""Public sets of named entities in posts, mapped to our types."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from goodword.training.datasets.files import read_lines
from goodword.training.example import SPLITS, Example, Tagging, hashed_split
from goodword.training.labels.conll import OUR_TYPES, parse_conll


def _posts(path: Path) -> Iterator[Example]:
    return parse_conll(read_lines(path), path.name, OUR_TYPES.__getitem__)


def _official_splits(folder: Path, *names: str) -> Iterator[Example]:
    for split, name in zip(SPLITS, names, strict=True):
        yield from (replace(post, split=split) for post in _posts(folder / name))


def wnut(root: Path) -> Iterator[Example]:
    names = "wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated"
    return _official_splits(root / "wnut17", *names)


def tweebank(root: Path) -> Iterator[Example]:
    return _official_splits(root / "tweebank_ner", *(f"en_tweet.{split}.txt" for split in SPLITS))


def broad_twitter_corpus(root: Path) -> Iterator[Example]:
    for path in sorted((root / "btc/CONLL-format/data").iterdir()):
        for post in _posts(path):
            # Section F is the corpus's own test split.
            split = "test" if path.name.startswith("f.") else hashed_split(post.text)
            entities = Tagging(post.entities.spans if post.entities else {}, unmarked=("product", "other"))
            yield Example(post.text, split, entities=entities)
