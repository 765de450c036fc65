"""Public sets of reviews, labelled by their own writers' stars and recommendations."""

import csv
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from zipfile import Path as ZipPath

from goodword.training.datasets.files import read_lines, read_table
from goodword.training.example import NO, NOT_POSITIVE, YES, Allowed, Example, hashed_split

_BY_STARS: dict[int, tuple[Allowed, Allowed]] = {
    1: (("negative",), YES),
    2: (("negative",), YES),
    3: (NOT_POSITIVE, ()),
    4: (("positive",), ()),
    5: (("positive",), NO),
}


def _starred(text: str, stars: int) -> Example:
    sentiment, complaint = _BY_STARS[stars]
    return Example(text, hashed_split(text), sentiment, addressed=True, complaint=complaint)


def amazon_reviews(root: Path) -> Iterator[Example]:
    for path in sorted((root / "amazon_2018_5core").iterdir()):
        for review in map(json.loads, read_lines(path)):
            if text := review.get("reviewText"):
                stars = int(review["overall"])
                yield replace(_starred(text, stars), repeats=4 if stars < 4 else 1)


def clothing_reviews(root: Path) -> Iterator[Example]:
    name = "Womens Clothing E-Commerce Reviews.csv"
    table = ZipPath(root / f"womens_clothing/{name}.zip", name)
    for row in csv.DictReader(table.read_text(encoding="utf-8").splitlines(keepends=True)):
        if text := row["Review Text"]:
            recommends = YES if row["Recommended IND"] == "1" else NO
            example = _starred(text, int(row["Rating"]))
            yield replace(example, recommends=recommends, repeats=1 if recommends == YES else 4)


def _skytrax(rows: Iterator[dict[str, str]]) -> Iterator[Example]:
    for row in rows:
        recommends = YES if row["recommended"] == "1" else NO
        sentiment = ("neutral", "positive") if recommends == YES else NOT_POSITIVE
        text = row["content"]
        yield Example(text, hashed_split(text), sentiment, addressed=True, recommends=recommends)


def seat_reviews(root: Path) -> Iterator[Example]:
    return _skytrax(read_table(root / "skytrax/seat.csv"))


def lounge_reviews(root: Path) -> Iterator[Example]:
    """Read Skytrax's lounge reviews from 2012 on. The earlier years' recommendations are broken."""
    return _skytrax(row for row in read_table(root / "skytrax/lounge.csv") if row["date"] >= "2012")
