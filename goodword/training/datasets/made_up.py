"""Our own made-up, model-labelled examples, in `examples/`.

In a post, `{-}`, `{0}` and `{+}` stand for a brand and give the sentiment toward it, and aspects are in
square brackets. In `replies.txt`, a line that starts with `>` is a brand's post, and each reply under it
starts with its stance (E, N or C) and its sentiment.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from goodword.analysis.cleaning import Span
from goodword.analysis.heads import SENTIMENTS, STANCES
from goodword.training.datasets.files import read_lines
from goodword.training.example import Allowed, Example, Tagging, carved_split

_FOLDER = Path(__file__).parent.parent / "examples"
_SENTIMENT_BY_SIGN = dict(zip("-0+", SENTIMENTS, strict=True))
_STANCE_BY_LETTER = dict(zip("ENC", STANCES, strict=True))


def _lines(name: str) -> list[str]:
    _notice, *lines = read_lines(_FOLDER / name)
    return [line for line in lines if line]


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
    for name in ("services.txt", "products.txt", "contrasts.txt"):
        yield from map(parse_post, _lines(name))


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
