"""Our own made-up, model-labelled examples, in `examples/`.

In a post, `{-}`, `{0}` and `{+}` stand for a brand and give the sentiment toward it, and aspects are in
square brackets. In `replies.txt`, a line that starts with `>` is a brand's post, and each reply under it
starts with its stance (E, N or C) and its sentiment.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from goodword.analysis.cleaning import Span
from goodword.analysis.heads import SENTIMENTS, STANCES
from goodword.training.datasets.files import read_lines
from goodword.training.example import Allowed, Example, Tagging, carved_split

_FOLDER = Path(__file__).parent.parent / "examples"
_JOINED_POSTS = 6000
_SENTIMENT_BY_SIGN = dict(zip("-0+", SENTIMENTS, strict=True))
_STANCE_BY_LETTER = dict(zip("ENC", STANCES, strict=True))


def _lines(*names: str) -> list[str]:
    """All but each file's first line, which says that the rest are made up."""
    return [line for name in names for line in read_lines(_FOLDER / name)[1:] if line]


def parse_post(line: str) -> Example:
    text, brands, aspects = "", dict[Span, Allowed](), dict[Span, Allowed]()
    for piece in re.split(r"(\{[-0+]\}|\[[^\]{}]+\])", line):
        start = len(text)
        if re.fullmatch(r"\{[-0+]\}", piece):
            text += "Brand"
            brands[start, len(text)] = (_SENTIMENT_BY_SIGN[piece[1]],)
        elif re.fullmatch(r"\[.+\]", piece):
            text += piece[1:-1]
            aspects[start, len(text)] = ("aspect",)
        else:
            text += piece
    labels = set(brands.values())
    # A brand may be only named in a post that is glad or angry about something else.
    plain = len(labels) == 1 and (labels != {("neutral",)} or line.startswith("{"))
    return Example(text, carved_split(line), labels.pop() if plain else (), brands, aspects=Tagging(aspects))


def posts(_root: Path) -> Iterator[Example]:
    return map(parse_post, _lines("services.txt", "products.txt", "contrasts.txt"))


def harder_posts(_root: Path) -> Iterator[Example]:
    return map(parse_post, _lines("support.txt", "chatter.txt", "comparisons.txt"))


def joined_posts(_root: Path) -> Iterator[Example]:
    """Two posts as one, which teaches that each brand takes the sentiment of its own part."""
    lines = _lines("services.txt", "products.txt", "support.txt", "chatter.txt")
    short = [line for line in lines if len(line) < 100 and carved_split(line) == "train"]
    random = Random(0)
    for _ in range(_JOINED_POSTS):
        first, second = random.sample(short, 2)
        joint = random.choice([". ", ". ", ", ", " but ", ". Meanwhile ", " and ", " - "])
        yield replace(parse_post(first.rstrip(".") + joint + second), split="train")


def foreign_posts(_root: Path) -> Iterator[Example]:
    for post in map(parse_post, _lines("other_languages.txt")):
        yield Example(post.text, post.split, brands=dict.fromkeys(post.brands, ()), english=False)


def replies(_root: Path) -> Iterator[Example]:
    premise = ""
    for line in _lines("replies.txt"):
        code, text = line.split(" ", 1)
        if code == ">":
            premise = text
            continue
        split = carved_split(premise)
        yield Example(text, split, premise=premise, stance=(_STANCE_BY_LETTER[code[0]],))
        yield Example(text, split, (_SENTIMENT_BY_SIGN[code[1]],), addressed=True)
