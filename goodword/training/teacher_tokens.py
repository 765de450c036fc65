"""Tokenising a post in the teacher's vocabulary, aligned with the rows of the student's input."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from goodword.nlp.cleaning import unescape_in_place
from goodword.nlp.model_files import as_plain_text
from goodword.nlp.tokens import BRAND_ID, HANDLE_ID, PLACEHOLDER, URL_ID, PostTokeniser, Tokenised
from goodword.training.example import DUMMY_BRAND

_SPELLINGS = {BRAND_ID: DUMMY_BRAND, HANDLE_ID: "@user", URL_ID: "http"}
_MAX_PIECES = 240  # of one text, so that a pair fits the teacher's 512 positions
_START, _END = 0, 2


class Pieces(NamedTuple):
    # One more than the teacher's ids, so that 0 is padding here as it is everywhere else.
    ids: NDArray[np.int64]
    # For each row of the small model's input, the position of the piece that it starts in.
    of_row: NDArray[np.int64]


NO_PIECES = Pieces(np.zeros(0, np.int64), np.zeros(0, np.int64))


class Part(NamedTuple):
    """A text, and how many of its tokens the small model reads."""

    text: str
    tokens: Tokenised
    limit: int


def _respell(part: Part, addressed: bool) -> tuple[str, list[int]]:
    """Write the text with words for its placeholders, and give where each token starts in it."""
    text, spelt, starts = unescape_in_place(part.text), DUMMY_BRAND * addressed, [0] * addressed
    for token_id, shape, (start, end) in list(zip(*part.tokens, strict=True))[: part.limit]:
        if spelt and (start == 0 or part.text[start - 1].isspace()):
            spelt += " "
        starts.append(len(spelt))
        spelt += _SPELLINGS[token_id] if shape == PLACEHOLDER else text[start:end]
    return spelt, starts


class DistillationTokeniser(PostTokeniser):
    """A tokeniser that also encodes each post for a teacher with RoBERTa's vocabulary."""

    def __init__(self, tokenizer: Tokenizer, teacher_tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer)
        self._teacher_tokenizer = as_plain_text(teacher_tokenizer)

    def pieces(self, parts: list[Part], addressed: bool) -> Pieces:
        """Encode `parts`, which are a post, or a premise and its reply, for the teacher."""
        ids, of_row = [_START], [0]
        for part in parts:
            ids += [_END] * (len(ids) > 1)
            spelt, starts = _respell(part, addressed)
            encoding = self._teacher_tokenizer.encode(spelt, add_special_tokens=False)
            ends = [end for _, end in encoding.offsets[:_MAX_PIECES]]
            of_row += [*len(ids) + np.searchsorted(ends, starts, side="right"), len(ids) + len(ends)]
            ids += [*encoding.ids[:_MAX_PIECES], _END]
        return Pieces(np.array(ids) + 1, np.array(of_row))
