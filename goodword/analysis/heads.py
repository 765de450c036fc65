"""What the model predicts. Training, export and decoding all follow this one table."""

from dataclasses import dataclass
from itertools import accumulate

SENTIMENTS = ("negative", "neutral", "positive")
STANCES = ("entailment", "neutral", "contradiction")
ENTITY_TYPES = ("organization", "product", "person", "location", "other")


def _span_tags(kinds: tuple[str, ...]) -> tuple[str, ...]:
    return ("O", *(f"{edge}-{kind}" for kind in kinds for edge in "BI"))


@dataclass(frozen=True)
class Head:
    """A group of columns in the model's output, which has one row a token.

    A head about the whole text is read from the first row.
    """

    name: str
    labels: tuple[str, ...]
    columns: slice


_LABELS = {
    "sentiment": SENTIMENTS,
    "language": ("english", "other"),
    "stance": STANCES,
    "toward_brand": SENTIMENTS,
    "entity": _span_tags(ENTITY_TYPES),
    "aspect": _span_tags(("aspect",)),
}
_ENDS = list(accumulate(map(len, _LABELS.values())))

HEADS = {
    name: Head(name, labels, slice(end - len(labels), end))
    for (name, labels), end in zip(_LABELS.items(), _ENDS, strict=True)
}
OUTPUT_WIDTH = _ENDS[-1]
