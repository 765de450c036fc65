"""Our own synthetic, model-labelled examples, in `examples/`.

In a post, `{-}`, `{0}` and `{+}` stand for a brand and give the sentiment toward it, aspects are in square
brackets, and an opinion is `<words|its aspect, or brand|category|sign>`. A graded post is led by its emotion,
then by 1, 0 or ? for whether it complains and whether it recommends.

In `replies.txt`, a line that starts with `>` is a brand's post, and each reply under it starts with its
stance (E, N or C) and its sentiment. In `ambiguous_names.txt`, a word is in braces where it names a company,
and in square brackets where it does not.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from goodword.nlp.cleaning import Span
from goodword.nlp.heads import BRAND_TYPES, ENTITY_TYPES, SENTIMENTS, STANCES
from goodword.training.datasets.files import read_lines
from goodword.training.example import (
    DUMMY_BRAND,
    NO,
    YES,
    Allowed,
    Example,
    OpinionLabel,
    Tagging,
    carved_split,
)

_FOLDER = Path(__file__).parent.parent / "examples"
_JOINED_POSTS = 9000
_SENTIMENT_BY_SIGN = dict(zip("-0+", SENTIMENTS, strict=True))
_STANCE_BY_LETTER = dict(zip("ENC", STANCES, strict=True))
_YES_NO = {"1": YES, "0": NO, "?": ()}
_MARKUP = re.compile(r"(\{[-0+]\}|\[[^\]{}]+\]|<[^<>|]+\|[^<>|]+\|\w+\|[-0+]>)")


def _lines(*names: str) -> list[str]:
    """Read all but each file's first line, which says that the rest are made up."""
    return [line for name in names for line in read_lines(_FOLDER / name)[1:] if line]


def parse_post(line: str) -> Example:
    text, brands, aspects, opinions = "", dict[Span, Allowed](), dict[Span, Allowed](), []
    for piece in _MARKUP.split(line):
        start = len(text)
        if not _MARKUP.fullmatch(piece):
            text += piece
        elif piece[0] == "{":
            text += DUMMY_BRAND
            brands[start, len(text)] = (_SENTIMENT_BY_SIGN[piece[1]],)
        elif piece[0] == "[":
            text += piece[1:-1]
            aspects[start, len(text)] = ("aspect",)
        else:
            words, target, category, sign = piece[1:-1].split("|")
            text += words
            opinions.append(((start, len(text)), target, category, sign))
    targets = {text[start:end]: (start, end) for start, end in aspects} | {"brand": min(brands, default=None)}
    labels = set(brands.values())
    # A brand may be only named in a post that is glad or angry about something else.
    plain = len(labels) == 1 and (labels != {("neutral",)} or line.startswith("{"))
    return Example(
        text,
        carved_split(line),
        next(iter(labels)) if plain else (),
        brands,
        aspects=Tagging(aspects),
        opinion_labels=tuple(
            OpinionLabel(span, targets[target], _SENTIMENT_BY_SIGN[sign], (category,))
            for span, target, category, sign in opinions
        )
        or None,
        complaint=() if ("negative",) in labels else NO,
        recommends=() if ("positive",) in labels else NO,
    )


def _parse_graded_post(line: str) -> Example:
    emotion, complaint, recommends, post = line.split(" ", 3)
    return replace(
        parse_post(post), emotion=(emotion,), complaint=_YES_NO[complaint], recommends=_YES_NO[recommends]
    )


def posts(_root: Path) -> Iterator[Example]:
    for name in ("services", "products", "support", "contrasts", "chatter", "comparisons"):
        for line in _lines(f"{name}.txt"):
            post = parse_post(line)
            addressed_grievance = line.startswith("{-}") and name in ("services", "products", "support")
            yield replace(post, complaint=YES) if addressed_grievance else post
    yield from map(_parse_graded_post, _lines("verdicts.txt"))


def opinions(_root: Path) -> Iterator[Example]:
    for post in map(_parse_graded_post, _lines("product_opinions.txt", "service_opinions.txt")):
        yield replace(post, opinion_labels=post.opinion_labels or ())


def joined_posts(_root: Path) -> Iterator[Example]:
    """Join pairs of posts, so that each brand learns to take the sentiment of its own part."""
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


def ambiguous_names(_root: Path) -> Iterator[Example]:
    for line in _lines("ambiguous_names.txt"):
        text, spans = "", dict[Span, Allowed]()
        for number, piece in enumerate(re.split(r"(\{[^}]+\}|\[[^\]]+\])", line)):
            if number % 2:
                kinds = BRAND_TYPES if piece[0] == "{" else ("O", "location", "other")
                spans[len(text) - text.endswith("#"), len(text) + len(piece) - 2] = kinds
            text += piece[1:-1] if number % 2 else piece
        yield Example(text, carved_split(line), entities=Tagging(spans, ENTITY_TYPES))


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
