"""Text to the input of an encoder, for training and serving alike."""

import numpy as np
from tokenizers import Encoding

from goodword.nlp.methods.folder import Array

MAX_PIECES = 256
# More than that many pieces can cover, so that a huge text costs little.
MAX_CHARACTERS = 10 * MAX_PIECES


def piece_rows(encoding: Encoding) -> Array:
    """One row a piece: its id, its text in a pair, and a 1 that tells it from padding."""
    return np.array([encoding.ids, encoding.type_ids, encoding.attention_mask], dtype=np.int64).T
