"""Word vectors and parts of speech, of the words in the user's own posts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from gensim.models import Word2Vec
from sklearn.preprocessing import normalize

from goodword.domain.errors import GoodwordError
from goodword.nlp.arrays import Array

WINDOW_WORDS = 5
_MIN_USES = 2
# Word2vec's usual 5 passes suit millions of words. A small file gets more, up to this many words in all.
_WORDS_SEEN, _MIN_PASSES, _MAX_PASSES = 5_000_000, 5, 100
# By the start of a Penn Treebank tag: noun, adjective, verb and adverb.
_PARTS = {"NN": "n", "JJ": "a", "VB": "v", "RB": "d"}


class Vectors(NamedTuple):
    words: list[str]
    # Of length 1.
    rows: Array


def word_vectors(texts: Sequence[list[str]], width: int, skip_gram: bool, seed: int) -> Vectors:
    passes = min(max(_WORDS_SEEN // (sum(map(len, texts)) or 1), _MIN_PASSES), _MAX_PASSES)
    # With more than one worker, the result would depend on their timing.
    model = Word2Vec(
        vector_size=width, window=WINDOW_WORDS, min_count=_MIN_USES, sg=skip_gram, seed=seed, workers=1
    )
    model.build_vocab(texts)
    if len(model.wv) < 2:
        raise GoodwordError("the posts have too few words in common to learn word vectors from")
    model.train(texts, total_examples=len(texts), epochs=passes)
    # Vectors from few texts all lean one way, which would make every word like every other.
    centred = model.wv.vectors - model.wv.vectors.mean(axis=0)
    return Vectors(list(model.wv.index_to_key), normalize(centred).astype(np.float32))


def parts_of_speech(words: Iterable[str]) -> dict[str, str]:
    """Tag each word that is a noun, adjective, verb or adverb as n, a, v or d, without context."""
    from textblob.en import parser

    return {word: _PARTS[tag[:2]] for word, tag in parser.find_tags(list(words)) if tag[:2] in _PARTS}
