"""A sentiment lexicon of the user's own words, by label propagation from seed words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from goodword.domain.errors import GoodwordError
from goodword.nlp.arrays import Array
from goodword.nlp.cleaning import FUNCTION_WORDS
from goodword.training.methods.vectors import parts_of_speech, word_vectors

SEEDS = {
    "positive": "excellent good pleasant love delightful perfect happy fortunate lovely awesome amazing "
    "fantastic nice successful best",
    "negative": "sad bad evil unfortunate horrible unhappy nasty hate unpleasant disgusting terrible awful "
    "poor failure worst",
}
_WIDTH, _MAX_WORDS = 100, 5000
# The paper gives no threshold for an edge. Ours is the one that leaves a word this many, on average.
_EDGES_A_WORD = 15
_ROUNDS, _SHARE_PASSED_ON = 50, 0.7
# The share of the words, at each end of the scale, that count as having a polarity.
_POLAR_SHARE = 0.02
_COUNTERPARTS = 3


class Counterparts(NamedTuple):
    polarity: str
    # The nearest words of the same part of speech, if there are any, and of the same or the other polarity.
    alike: list[str]
    opposite: list[str]


def propagate(similarities: Array, seeds: Array) -> Array:
    """Score each word from 0, negative, to 1. `seeds` are -1 or 1 for a seed word, and else 0."""
    pairs = similarities[~np.eye(len(seeds), dtype=bool)]
    threshold = max(np.quantile(pairs, max(1 - _EDGES_A_WORD / len(seeds), 0.5)), 0)
    edges = np.where(similarities >= threshold, similarities, 0)
    np.fill_diagonal(edges, 0)
    walk, scores = sparse.csr_matrix(normalize(edges, "l1")), seeds
    for _ in range(_ROUNDS):
        scores = np.where(seeds == 0, _SHARE_PASSED_ON * (walk @ scores), seeds)
    return np.asarray((scores + 1) / 2)


def sentiment_lexicon(texts: Sequence[list[str]], seed: int) -> dict[str, Counterparts]:
    learned = word_vectors(texts, _WIDTH, True, seed)
    seeded = {word: polarity for polarity, listed in SEEDS.items() for word in listed.split()}
    parts = parts_of_speech(word for word in learned.words if word not in FUNCTION_WORDS)
    # Nouns would fill it with whatever people complain about, such as "bag".
    places = [n for n, word in enumerate(learned.words) if word in seeded or parts.get(word, "n") != "n"]
    words, rows = [learned.words[n] for n in places[:_MAX_WORDS]], learned.rows[places[:_MAX_WORDS]]
    for polarity, listed in SEEDS.items():
        if set(words).isdisjoint(listed.split()):
            raise GoodwordError(
                f"--rebalance needs posts that use some of its {polarity} seed words: {listed}"
            )
    similarities = rows @ rows.T
    signs = {"positive": 1.0, "negative": -1.0, None: 0.0}
    scores = propagate(similarities, np.array([signs[seeded.get(word)] for word in words]))
    low, high = np.quantile(scores, [_POLAR_SHARE, 1 - _POLAR_SHARE])
    polar = {
        "negative": np.flatnonzero((scores <= low) & (scores < 0.5)).tolist(),
        "positive": np.flatnonzero((scores >= high) & (scores > 0.5)).tolist(),
    }

    def nearest(place: int, polarity: str) -> list[str]:
        others = [
            words[n] for n in sorted(polar[polarity], key=lambda n: -similarities[place, n]) if n != place
        ]
        return ([word for word in others if parts.get(word) == parts.get(words[place])] or others)[
            :_COUNTERPARTS
        ]

    return {
        words[place]: Counterparts(polarity, nearest(place, polarity), nearest(place, other))
        for polarity, other in (("negative", "positive"), ("positive", "negative"))
        for place in polar[polarity]
    }
