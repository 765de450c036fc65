"""Array helpers that serving and training share: softmax, padding and batching by length."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def softmax(logits: Array) -> Array:
    odds = np.exp(logits.astype(np.float64) - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def stack_padded(arrays: Sequence[Array]) -> Array:
    """Stack arrays, padding each axis with zeros."""
    shape = np.max([array.shape for array in arrays], axis=0)
    padded = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return padded


def batches_by_length(
    lengths: Sequence[int], max_tokens: int, longest_first: bool = False
) -> Iterator[list[int]]:
    """Sort indexes by length into batches that hold at most `max_tokens` once padded, or one input."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=longest_first):
        if batch and max(lengths[batch[0]], lengths[index]) * (len(batch) + 1) > max_tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def probabilities_of(names: tuple[str, ...], learned: list[str], logits: Array) -> list[float]:
    """Give the probability of each of `names`, from the logits of those that were `learned`."""
    found = dict(zip(learned, softmax(logits).tolist(), strict=True))
    return [found.get(name, 0.0) for name in names]
