"""Tokenising text into a model's input. Training and every way of serving share it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from goodword.nlp.arrays import Array
from goodword.nlp.cleaning import Span, blank, find_handles, find_urls, unescape_in_place
from goodword.nlp.model_files import as_plain_text

# One row a token: its id, its shape, and which text of a pair it is in.
Tokens = NDArray[np.int32]

WINDOW_TOKENS = 126
PREMISE_TOKENS = 62
# Spare slots of BERT's vocabulary stand for a brand, an account and a link.
BRAND_ID, HANDLE_ID, URL_ID = 1, 2, 3
START_ID, SEPARATOR_ID = 101, 102
# The vocabulary is uncased, so letter case reaches the model as each token's shape.
LOWER, CAPITALISED, UPPER, INSIDE_WORD, PLACEHOLDER = range(SHAPE_COUNT := 5)
_ACCENTS = re.compile("[\u0300-\u036f]+")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
# The limit of a method's own encoder.
MAX_PIECES = 256
# More than that many pieces can cover, so that a huge text costs little.
MAX_CHARACTERS = 10 * MAX_PIECES


class Tokenised(NamedTuple):
    ids: list[int]
    shapes: list[int]
    offsets: list[Span]

    def window(self, start: int = 0, addressed: bool = False) -> Tokens:
        """Build the input from token `start` on, led by a placeholder if `addressed` to an unnamed brand."""
        end = start + WINDOW_TOKENS
        ids = [START_ID, *[BRAND_ID] * addressed, *self.ids[start:end], SEPARATOR_ID]
        shapes = [*[PLACEHOLDER] * (1 + addressed), *self.shapes[start:end], PLACEHOLDER]
        return np.array([ids, shapes, [0] * len(ids)], dtype=np.int32).T

    def after(self, premise: "Tokenised") -> Tokens:
        """Build the input that pairs this text, as a reply, with `premise`."""
        first = Tokenised(*(part[:PREMISE_TOKENS] for part in premise)).window()  # type: ignore[arg-type]
        second = self.window()[1:]
        second[:, 2] = 1
        return np.concatenate([first, second])


class PostTokeniser:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = as_plain_text(tokenizer)

    def __call__(self, text: str, brand_spans: Sequence[Span] = ()) -> Tokenised:
        """Tokenise, hiding each brand behind one placeholder so that its name can't colour the result."""
        hidden = dict.fromkeys(find_handles(text), HANDLE_ID) | dict.fromkeys(find_urls(text), URL_ID)
        hidden |= dict.fromkeys(brand_spans, BRAND_ID)
        placeholder_at = {start: token_id for (start, _), token_id in hidden.items()}
        # Punctuation is always a token of its own, so each filler marks one position to overwrite.
        cleaned = blank(unescape_in_place(text), hidden, filler="@")
        encoding = self._tokenizer.encode(cleaned.translate(_STRAIGHT_QUOTES), add_special_tokens=False)

        ids, offsets, shapes = encoding.ids, encoding.offsets, []
        # The tokenizer leaves out an accent that is a character of its own, as macOS writes them.
        if accents := {found.start(): found.end() for found in _ACCENTS.finditer(text)}:
            offsets = [(start, accents.get(end, end)) for start, end in offsets]
        previous_word = None
        for position, ((start, end), word) in enumerate(zip(offsets, encoding.word_ids, strict=True)):
            if start in placeholder_at:
                ids[position] = placeholder_at[start]
                shapes.append(PLACEHOLDER)
            elif word == previous_word:
                shapes.append(INSIDE_WORD)
            elif text[start].isupper():
                shapes.append(UPPER if end - start > 1 and text[start:end].isupper() else CAPITALISED)
            else:
                shapes.append(LOWER)
            previous_word = word
        return Tokenised(ids, shapes, offsets)


def piece_rows(encoding: Encoding) -> Array:
    """Build one row a piece: its id, its text in a pair, and a 1 that tells it from padding."""
    return np.array([encoding.ids, encoding.type_ids, encoding.attention_mask], dtype=np.int64).T
