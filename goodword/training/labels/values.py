"""Parsing labels and star ratings as people type them."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from goodword.domain.errors import GoodwordError
from goodword.nlp.heads import ENTITY_TYPES, SENTIMENTS, STANCES

SKIP = "skip"
MEANINGS = tuple(dict.fromkeys((*SENTIMENTS, *STANCES, *ENTITY_TYPES, SKIP)))
_SPELLINGS = {label: label for label in (*SENTIMENTS, *STANCES)} | {
    "neg": "negative",
    "neu": "neutral",
    "pos": "positive",
    "agree": "entailment",
    "disagree": "contradiction",
}
_NO_VALUE = {"", "-", "null", "none", "nan", "na", "n/a", "#n/a"}
_RATING = re.compile(r"(\d+(?:[.,]\d+)?(?:e\+0+)?)(?: ?(?:/|out of) ?5(?:\.0)?)?(?: ?(?:stars?|★|⭐))?")
_DRAWN_STARS = re.compile("([★⭐]+)☆*")


class LeftOutError(Exception):
    """A row that is well formed, and nothing to learn from. The message is the reason."""


@dataclass(frozen=True)
class LabelOptions:
    # The heading of a label, stars, premise or aspect, where it is not a usual one.
    columns: Mapping[str, str] = field(default_factory=dict)
    # What the file's own labels mean, by their `plain_value`.
    meanings: Mapping[str, str] = field(default_factory=dict)


def plain_value(value: object) -> str:
    """Normalise a cell's value, to "" if it has none. A spreadsheet may turn 1 into 1.0."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).replace("\ufe0f", "").casefold().split())
    return "" if text in _NO_VALUE else re.sub(r"^(-?\d+)[.,]0+$", r"\1", text.replace("−", "-"))


def label_from(value: str, options: LabelOptions) -> str:
    label = options.meanings.get(value) or _SPELLINGS.get(value.rstrip(".!"))
    if label == SKIP:
        raise LeftOutError(f"labelled {value}")
    if label is None and value == "irrelevant":
        raise LeftOutError("not about the brand")
    if label not in (*SENTIMENTS, *STANCES):
        stars = ", or read star ratings with --column stars=NAME" if value.isdigit() else ""
        raise GoodwordError(
            f"the label {value[:40]!r} is no sentiment or stance. Say what it means, "
            f"as in --label={value[:40]}=negative or --label={value[:40]}={SKIP}{stars}"
        )
    return str(label)


def label_from_stars(value: str) -> str:
    drawn, written = _DRAWN_STARS.fullmatch(value), _RATING.fullmatch(value)
    stars = len(drawn[1]) if drawn else float(written[1].replace(",", ".")) if written else None
    if stars is None or stars > 5:
        raise GoodwordError(f"{value[:40]!r} is not a rating of 1 to 5 stars")
    if stars == 0:
        raise LeftOutError("no label")
    if 3 <= stars < 4:
        raise LeftOutError("3 stars")
    return "positive" if stars >= 4 else "negative"
