"""A labelled text, in the one shape that every data set is read into."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal

from goodword.nlp.cleaning import Span, words

Split = Literal["train", "dev", "test"]
# The labels that may be right. A set often says only "not negative", or knows no products.
Allowed = tuple[str, ...]

YES, NO = ("yes",), ("no",)
NOT_NEGATIVE = ("neutral", "positive")
NOT_POSITIVE = ("negative", "neutral")
# What a made-up text has in place of a brand's name.
STAND_IN = "Brand"


@dataclass(frozen=True)
class Tagging:
    spans: dict[Span, Allowed]
    # Kinds that the set's labellers did not mark, which its unmarked words may still be.
    unmarked: Allowed = ()


@dataclass(frozen=True)
class Judgement:
    """An opinion of an aspect or a brand. Either may be only implied."""

    opinion: Span | None
    target: Span | None
    polarity: str
    category: Allowed = ()


@dataclass(frozen=True)
class Example:
    text: str
    split: Split
    sentiment: Allowed = ()
    brands: dict[Span, Allowed] = field(default_factory=dict)
    # The text is addressed to a brand that it does not name, and `sentiment` is toward that brand.
    addressed: bool = False
    premise: str | None = None
    stance: Allowed = ()
    entities: Tagging | None = None
    aspects: Tagging | None = None
    # None where the set does not mark opinions.
    judgements: tuple[Judgement, ...] | None = None
    emotion: Allowed = ()
    complaint: Allowed = ()
    recommends: Allowed = ()
    english: bool = True
    # How often it is seen, against the rest of its set: more for a rare label.
    repeats: float = 1


def hashed_split(text: str) -> Split:
    """The split of a text whose set has none: a fifth for test and a twentieth for dev."""
    remainder = int(hashlib.sha256(text.encode()).hexdigest(), 16) % 20
    if remainder % 5 == 0:
        return "test"
    return "dev" if remainder == 1 else "train"


def carved_split(text: str) -> Split:
    """The split of a text from a set that has a test split of its own, or needs none, but no dev."""
    return "dev" if hashed_split(text) == "dev" else "train"


def fingerprint(text: str) -> str:
    """Equal for copies of a text that sets have spaced, cased or anonymised differently."""
    return "".join(filter(str.isalnum, "".join(words(text))))
