"""Examples to padded tensors of inputs and allowed labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.utils.rnn import pad_sequence

from goodword.analysis.heads import HEADS, OUTPUT_WIDTH, SENTIMENTS
from goodword.analysis.tokens import (
    BRAND_ID,
    INSIDE_WORD,
    PLACEHOLDER,
    WINDOW_TOKENS,
    PostTokeniser,
    Tokenised,
    Tokens,
)
from goodword.training.augment import augment
from goodword.training.example import Allowed, Example, Tagging
from goodword.training.mixture import Dataset

TOKENS_PER_BATCH = 1200


class Encoded(NamedTuple):
    tokens: Tokens
    # One row a token. A head with nothing allowed in a row learns nothing from it.
    allowed: NDArray[np.bool_]
    # Added to the logits in the loss, so that the model does not learn its set's mix of moods.
    log_prior: NDArray[np.float32]


class Batch(NamedTuple):
    tokens: torch.Tensor
    allowed: torch.Tensor
    log_prior: torch.Tensor


def _allow(row: NDArray[np.bool_], head: str, labels: Allowed) -> None:
    row[HEADS[head].columns] = [label in labels for label in HEADS[head].labels]


def _allow_tags(rows: NDArray[np.bool_], head: str, tagging: Tagging, text: Tokenised) -> None:
    outside = ("O", *(f"{edge}-{kind}" for kind in tagging.unmarked for edge in "BI"))
    for row, (start, _), shape in zip(rows, text.offsets, text.shapes, strict=False):
        if shape in (INSIDE_WORD, PLACEHOLDER):
            continue
        tags = outside
        for (span_start, span_end), kinds in tagging.spans.items():
            if span_start <= start < span_end:
                tags = tuple(f"{'B' if start == span_start else 'I'}-{kind}" for kind in kinds)
        _allow(row, head, tags)


def encode(example: Example, tokenise: PostTokeniser, log_prior: NDArray[np.float32]) -> Encoded:
    text = tokenise(example.text, list(example.brands))
    if example.premise is not None:
        tokens = text.after(tokenise(example.premise))
        allowed = np.zeros((len(tokens), OUTPUT_WIDTH), dtype=bool)
        _allow(allowed[0], "stance", example.stance)
        return Encoded(tokens, allowed, log_prior)

    tokens = text.window(addressed=example.addressed)
    allowed = np.zeros((len(tokens), OUTPUT_WIDTH), dtype=bool)
    _allow(allowed[0], "sentiment", example.sentiment)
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
    return Encoded(tokens, allowed, log_prior)


def _log_prior(examples: Sequence[Example]) -> NDArray[np.float32]:
    log_prior = np.zeros(OUTPUT_WIDTH, dtype=np.float32)
    counts = Counter(
        labels for example in examples for labels in {example.sentiment, *example.brands.values()}
    )
    shares = np.array([counts[label,] for label in SENTIMENTS])
    if shares.all():
        for head in ("sentiment", "toward_brand"):
            log_prior[HEADS[head].columns] = np.log(shares / shares.sum())
    return log_prior


def group_by_length(encoded: list[Encoded]) -> Iterator[list[Encoded]]:
    """Batches of like lengths, which waste little work on padding."""
    group: list[Encoded] = []
    for item in sorted(encoded, key=lambda item: len(item.tokens)):
        if group and len(item.tokens) * (len(group) + 1) > TOKENS_PER_BATCH:
            yield group
            group = []
        group.append(item)
    if group:
        yield group


def collate(group: Sequence[Encoded], device: str) -> Batch:
    def padded(arrays: Sequence[NDArray[np.generic]]) -> torch.Tensor:
        return pad_sequence([torch.from_numpy(array) for array in arrays], batch_first=True).to(device)

    return Batch(*(padded(arrays) for arrays in zip(*group, strict=True)))


def epoch_groups(
    datasets: Sequence[Dataset], tokenise: PostTokeniser, random: Random, second_half: bool
) -> list[list[Encoded]]:
    encoded = []
    for dataset in datasets:
        log_prior, passes = _log_prior(dataset.train), dataset.passes_per_epoch[second_half]
        for example in dataset.train if passes else ():
            for _ in range(int(passes + random.random())):
                encoded.append(encode(augment(example, random), tokenise, log_prior))
    random.shuffle(encoded)
    groups = list(group_by_length(encoded))
    random.shuffle(groups)
    return groups
