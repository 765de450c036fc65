"""Encoding examples as padded tensors of inputs and allowed labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from goodword.nlp.arrays import Array, batches_by_length, stack_padded
from goodword.nlp.cleaning import Span
from goodword.nlp.heads import HEADS, LABEL_COLUMNS, SENTIMENTS
from goodword.nlp.tokens import (
    BRAND_ID,
    INSIDE_WORD,
    PLACEHOLDER,
    PREMISE_TOKENS,
    WINDOW_TOKENS,
    PostTokeniser,
    Tokenised,
    Tokens,
)
from goodword.nlp.word_tags import tag_names
from goodword.training.example import Allowed, Example, OpinionLabel, Tagging
from goodword.training.teacher_tokens import NO_PIECES, DistillationTokeniser, Part

LINKED, UNLINKED = 1, -1
_NO_PRIOR = np.zeros(LABEL_COLUMNS, dtype=np.float32)


class Encoded(NamedTuple):
    tokens: Tokens
    # One row a token. A head with nothing allowed in a row learns nothing from it.
    allowed: NDArray[np.bool_]
    # Added to the logits in the loss, so that the model does not learn its set's mix of sentiments.
    log_prior: NDArray[np.float32]
    # From each opinion's first token to every token: LINKED, UNLINKED, or 0 where nothing is known.
    links: NDArray[np.int8]
    # What only a teacher reads: see `Pieces`.
    piece_ids: NDArray[np.int64] = NO_PIECES.ids
    piece_of_row: NDArray[np.int64] = NO_PIECES.of_row


# The fields of a group of them, each stacked and padded with zeros.
Padded = list[Array]


class Batch(NamedTuple):
    tokens: torch.Tensor
    allowed: torch.Tensor
    log_prior: torch.Tensor
    links: torch.Tensor
    piece_ids: torch.Tensor
    piece_of_row: torch.Tensor


def _allow(row: NDArray[np.bool_], head: str, labels: Allowed) -> None:
    row[HEADS[head].columns] |= [label in labels for label in HEADS[head].labels]


def _allow_tags(rows: NDArray[np.bool_], head: str, tagging: Tagging, text: Tokenised) -> None:
    outside = tag_names(tagging.unmarked)
    for row, (start, _), shape in zip(rows, text.offsets, text.shapes, strict=False):
        if shape in (INSIDE_WORD, PLACEHOLDER):
            continue
        tags = outside
        for (span_start, span_end), kinds in tagging.spans.items():
            if span_start <= start < span_end:
                edge = "B" if start == span_start else "I"
                tags = tuple(kind if kind == "O" else f"{edge}-{kind}" for kind in kinds)
        _allow(row, head, tags)


def _allow_opinions(
    encoded: Encoded, lead: int, opinion_labels: Sequence[OpinionLabel], text: Tokenised
) -> None:
    opinions: dict[Span, Allowed] = {found.opinion: ("opinion",) for found in opinion_labels if found.opinion}
    _allow_tags(encoded.allowed[lead:-1], "opinion", Tagging(opinions), text)
    row_at = {start: row for row, (start, _) in enumerate(text.offsets[:WINDOW_TOKENS], lead)}
    for found in opinion_labels:
        opinion, target = (row_at.get(span[0]) if span else None for span in (found.opinion, found.target))
        for row in filter(None, (opinion, target)):
            _allow(encoded.allowed[row], "polarity", (found.polarity,))
            _allow(encoded.allowed[row], "category", found.category)
        if opinion:
            links = encoded.links[opinion]
            links[links != LINKED] = UNLINKED
            if target:
                links[target] = LINKED


def encode(example: Example, tokenise: PostTokeniser, log_prior: NDArray[np.float32] = _NO_PRIOR) -> Encoded:
    text = tokenise(example.text, list(example.brands))
    premise, parts = example.premise, [Part(example.text, text, WINDOW_TOKENS)]
    if premise is not None:
        parts.insert(0, Part(premise, tokenise(premise), PREMISE_TOKENS))
    tokens = text.window(addressed=example.addressed) if premise is None else text.after(parts[0].tokens)
    pieces = (
        tokenise.pieces(parts, example.addressed)
        if isinstance(tokenise, DistillationTokeniser)
        else NO_PIECES
    )
    allowed = np.zeros((len(tokens), LABEL_COLUMNS), dtype=bool)
    links = np.zeros((len(tokens), len(tokens)) if example.opinion_labels else (0, 0), dtype=np.int8)
    encoded = Encoded(tokens, allowed, log_prior, links, *pieces)
    for head in ("stance", "sentiment", "emotion", "complaint", "recommends"):
        _allow(allowed[0], head, getattr(example, head))
    if premise is not None:
        return encoded

    _allow(allowed[0], "language", ("english" if example.english else "other",))
    if example.addressed:
        _allow(allowed[1], "toward_brand", example.sentiment)
    rows = allowed[1 + example.addressed : -1]
    label_at = {start: labels for (start, _), labels in example.brands.items()}
    for position, token_id in enumerate(text.ids[:WINDOW_TOKENS]):
        if token_id == BRAND_ID:
            _allow(rows[position], "toward_brand", label_at[text.offsets[position][0]])
    for head, tagging in (("entity", example.entities), ("aspect", example.aspects)):
        if tagging:
            _allow_tags(rows, head, tagging, text)
    if example.opinion_labels is not None:
        _allow_opinions(encoded, 1 + example.addressed, example.opinion_labels, text)
    return encoded


def log_prior_of(examples: Sequence[Example]) -> NDArray[np.float32]:
    log_prior = _NO_PRIOR.copy()
    counts: dict[Allowed, float] = defaultdict(float)
    for example in examples:
        for labels in {example.sentiment, *example.brands.values()}:
            counts[labels] += example.repeats
    shares = np.array([counts[label,] for label in SENTIMENTS])
    if shares.all():
        for head in ("sentiment", "toward_brand"):
            log_prior[HEADS[head].columns] = np.log(shares / shares.sum())
    return log_prior


def padded_batches(encoded: Sequence[Encoded], max_tokens: int) -> Iterator[Padded]:
    """Batch examples of like length, which wastes little work on padding."""
    lengths = [max(len(item.tokens), len(item.piece_ids)) for item in encoded]
    for indexes in batches_by_length(lengths, max_tokens):
        yield pad([encoded[index] for index in indexes])


def pad(rows: Sequence[Sequence[Array]]) -> Padded:
    return [stack_padded(column) for column in zip(*rows, strict=True)]


def to_device(padded: Padded, device: torch.device) -> Batch:
    return Batch(*(torch.from_numpy(array).to(device) for array in padded))
