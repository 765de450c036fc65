"""Examples to padded tensors of inputs and allowed labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.utils.rnn import pad_sequence

from goodword.analysis.cleaning import Span
from goodword.analysis.heads import HEADS, LABEL_COLUMNS, SENTIMENTS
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
from goodword.training.example import Allowed, Example, Judgement, Tagging
from goodword.training.mixture import Dataset

TOKENS_PER_BATCH = 1200
LINKED, UNLINKED = 1, -1


class Encoded(NamedTuple):
    tokens: Tokens
    # One row a token. A head with nothing allowed in a row learns nothing from it.
    allowed: NDArray[np.bool_]
    # Added to the logits in the loss, so that the model does not learn its set's mix of moods.
    log_prior: NDArray[np.float32]
    # From each opinion's first token to every token: LINKED, UNLINKED, or 0 where nothing is known.
    links: NDArray[np.int8]


class Batch(NamedTuple):
    tokens: torch.Tensor
    allowed: torch.Tensor
    log_prior: torch.Tensor
    links: torch.Tensor


def _allow(row: NDArray[np.bool_], head: str, labels: Allowed) -> None:
    row[HEADS[head].columns] |= [label in labels for label in HEADS[head].labels]


def _allow_tags(rows: NDArray[np.bool_], head: str, tagging: Tagging, text: Tokenised) -> None:
    outside = ("O", *(f"{edge}-{kind}" for kind in tagging.unmarked for edge in "BI"))
    for row, (start, _), shape in zip(rows, text.offsets, text.shapes, strict=False):
        if shape in (INSIDE_WORD, PLACEHOLDER):
            continue
        tags = outside
        for (span_start, span_end), kinds in tagging.spans.items():
            if span_start <= start < span_end:
                edge = "B" if start == span_start else "I"
                tags = tuple(kind if kind == "O" else f"{edge}-{kind}" for kind in kinds)
        _allow(row, head, tags)


def _allow_judgements(encoded: Encoded, lead: int, judgements: Sequence[Judgement], text: Tokenised) -> None:
    opinions: dict[Span, Allowed] = {found.opinion: ("opinion",) for found in judgements if found.opinion}
    _allow_tags(encoded.allowed[lead:-1], "opinion", Tagging(opinions), text)
    row_at = {start: row for row, (start, _) in enumerate(text.offsets[:WINDOW_TOKENS], lead)}
    for found in judgements:
        opinion, target = (row_at.get(span[0]) if span else None for span in (found.opinion, found.target))
        for row in filter(None, (opinion, target)):
            _allow(encoded.allowed[row], "polarity", (found.polarity,))
            _allow(encoded.allowed[row], "category", found.category)
        if opinion:
            links = encoded.links[opinion]
            links[links != LINKED] = UNLINKED
            if target:
                links[target] = LINKED


def encode(example: Example, tokenise: PostTokeniser, log_prior: NDArray[np.float32]) -> Encoded:
    text = tokenise(example.text, list(example.brands))
    premise = example.premise
    tokens = text.window(addressed=example.addressed) if premise is None else text.after(tokenise(premise))
    allowed = np.zeros((len(tokens), LABEL_COLUMNS), dtype=bool)
    links = np.zeros((len(tokens), len(tokens)) if example.judgements else (0, 0), dtype=np.int8)
    encoded = Encoded(tokens, allowed, log_prior, links)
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
    if example.judgements is not None:
        _allow_judgements(encoded, 1 + example.addressed, example.judgements, text)
    return encoded


def log_prior_of(examples: Sequence[Example]) -> NDArray[np.float32]:
    log_prior = np.zeros(LABEL_COLUMNS, dtype=np.float32)
    counts: dict[Allowed, float] = defaultdict(float)
    for example in examples:
        for labels in {example.sentiment, *example.brands.values()}:
            counts[labels] += example.repeats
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


def collate(group: Sequence[Encoded], device: torch.device) -> Batch:
    def padded(arrays: Sequence[NDArray[np.generic]]) -> torch.Tensor:
        return pad_sequence([torch.from_numpy(array) for array in arrays], batch_first=True).to(device)

    tokens, allowed, log_prior, links = zip(*group, strict=True)
    length = max(map(len, tokens))
    square = [np.pad(own, (0, length - len(own))) for own in links]
    return Batch(padded(tokens), padded(allowed), padded(log_prior), padded(square))


def epoch_groups(
    datasets: Sequence[Dataset], tokenise: PostTokeniser, seed: int, epoch: int
) -> list[list[Encoded]]:
    encoded, draws, random = [], Random(seed), Random(f"{seed} {epoch}")
    for dataset in datasets:
        log_prior = log_prior_of(dataset.train)
        for example in dataset.train:
            # The same draw in every epoch spreads an example's turns evenly, so that a set is seen whole.
            turns, draw = dataset.passes_per_epoch * example.repeats, draws.random()
            for _ in range(int(turns * (epoch + 1) + draw) - int(turns * epoch + draw)):
                encoded.append(encode(augment(example, random), tokenise, log_prior))
    random.shuffle(encoded)
    groups = list(group_by_length(encoded))
    random.shuffle(groups)
    return groups
