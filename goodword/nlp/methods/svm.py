"""Serving `cl-c-svm`: cognitive labels and a mean word vector, weighed by a linear model."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path

import msgspec
import numpy as np

from goodword.nlp.arrays import Array, probabilities_of
from goodword.nlp.cleaning import clauses, words
from goodword.nlp.heads import SENTIMENTS
from goodword.nlp.model import Prediction, Request
from goodword.nlp.model_files import read_arrays, read_settings
from goodword.nlp.passages import with_sentiment_from

# The chains of parts of speech that make a label: n is a noun, a an adjective, v a verb and d an adverb.
_CHAINS = re.compile("a|v|an|na|da|dv|va|vn|nv|nda|ndv|dan|dvn|dda")
# From a label's first word to its last.
_MAX_DISTANCE = 2

# For each word that is no stop word, its part of speech and what it has in common with its synonyms.
Lexicon = Mapping[str, tuple[str, str]]


class Settings(msgspec.Struct):
    labels: list[str]
    # Cognitive labels, or in the IG-SVM baseline, where there is no lexicon, plain words.
    features: list[str]
    lexicon: dict[str, tuple[str, str]]
    # Those that have a vector.
    words: list[str]


def cognitive_labels(text: str, lexicon: Lexicon) -> Iterator[str]:
    """Extract a text's cognitive labels. The same words or synonyms, in any order, give the same label."""
    for phrase in clauses(text):
        tagged = [lexicon[word] for word in phrase if word in lexicon]
        for place, first in enumerate(tagged):
            near = tagged[place + 1 : place + 1 + _MAX_DISTANCE]
            for rest in (rest for length in range(3) for rest in combinations(near, length)):
                parts, concepts = zip(first, *rest, strict=True)
                if _CHAINS.fullmatch("".join(parts)):
                    yield " ".join(sorted(set(concepts)))


class Features:
    def __init__(self, settings: Settings, vectors: Array) -> None:
        self._lexicon, self._vectors = settings.lexicon, vectors
        self._columns = {feature: column for column, feature in enumerate(settings.features)}
        self._rows = {word: row for row, word in enumerate(settings.words)}

    def present(self, text: str) -> list[int]:
        found = cognitive_labels(text, self._lexicon) if self._lexicon else words(text)
        return sorted({self._columns[feature] for feature in found if feature in self._columns})

    def vector(self, text: str) -> Array:
        """Compute the mean of the words' vectors, at unit length."""
        total = self._vectors[[self._rows[word] for word in words(text) if word in self._rows]].sum(axis=0)
        return np.asarray(total / (np.linalg.norm(total) or 1))


class Predictor:
    def __init__(self, folder: Path) -> None:
        settings = read_settings(folder, Settings)
        arrays = read_arrays(folder)
        self._labels, self._features = settings.labels, Features(settings, arrays["vectors"])
        self._of_features, self._of_vector = np.split(arrays["weights"], [len(settings.features)])
        self._bias = arrays["bias"]

    def __call__(self, request: Request, prediction: Prediction) -> Prediction:
        return with_sentiment_from(self._classify, request, prediction)

    def _classify(self, text: str) -> list[float]:
        logits = self._of_features[self._features.present(text)].sum(axis=0) + self._bias
        return probabilities_of(
            SENTIMENTS, self._labels, logits + self._features.vector(text) @ self._of_vector
        )
