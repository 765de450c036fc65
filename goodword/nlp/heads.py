"""The model's output heads. Training, export and decoding all follow this one table."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from goodword.nlp.word_tags import tag_names

Logits = NDArray[np.float32]

SENTIMENTS = ("negative", "neutral", "positive")
STANCES = ("entailment", "neutral", "contradiction")
ENTITY_TYPES = ("organization", "product", "person", "location", "other")
BRAND_TYPES = ("organization", "product")
EMOTIONS = ("anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise")
CATEGORIES = (
    *("quality", "price", "weight", "size", "service"),
    *("design", "appearance", "delivery", "reliability", "other"),
)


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
    "emotion": EMOTIONS,
    "complaint": ("no", "yes"),
    "recommends": ("no", "yes"),
    "toward_brand": SENTIMENTS,
    "entity": tag_names(ENTITY_TYPES),
    "aspect": tag_names(("aspect",)),
    "opinion": tag_names(("opinion",)),
    # These two are read at the first token of an aspect and of an opinion.
    "polarity": SENTIMENTS,
    "category": CATEGORIES,
}
_ENDS = list(accumulate(map(len, _LABELS.values())))

HEADS = {
    name: Head(name, labels, slice(end - len(labels), end))
    for (name, labels), end in zip(_LABELS.items(), _ENDS, strict=True)
}
# As a model folder states them.
LABELS_BY_HEAD = {name: list(labels) for name, labels in _LABELS.items()}
LABEL_COLUMNS = _ENDS[-1]
# An opinion is about each target whose key has a positive dot product with its query.
_LINK_WIDTH = 32
LINK_QUERY = slice(LABEL_COLUMNS, LABEL_COLUMNS + _LINK_WIDTH)
LINK_KEY = slice(LINK_QUERY.stop, LINK_QUERY.stop + _LINK_WIDTH)
OUTPUT_WIDTH = LINK_KEY.stop
