from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodword.nlp.heads import HEADS
from goodword.nlp.tagging import best_path

TAGS = HEADS["entity"].labels


def is_well_formed(path):
    tags = ["O", *(TAGS[tag] for tag in path)]
    return all(after[0] != "I" or before[2:] == after[2:] for before, after in pairwise(tags))


@given(st.integers(0, 1000), st.integers(1, 3))
def test_the_best_path_is_the_best_of_all_well_formed_ones(seed, words):
    logits = np.random.default_rng(seed).normal(size=(words, len(TAGS))).astype(np.float32)

    def score(path):
        return logits[range(words), list(path)].sum()

    found = best_path("entity", logits)
    paths = filter(is_well_formed, product(range(len(TAGS)), repeat=words))
    assert is_well_formed(found)
    assert score(found) == pytest.approx(max(map(score, paths)))
