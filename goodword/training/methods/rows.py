"""Training, running and exporting a method's network on examples that are rows of arrays."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from goodword.domain.errors import GoodwordError
from goodword.nlp.arrays import Array
from goodword.nlp.runners import Graph
from goodword.training import loop
from goodword.training.batches import pad
from goodword.training.methods.job import Job

# An example's inputs and labels. The first array's length is the example's.
Row = tuple[Array, ...]

# Rows are sorted by length within this many batches, which leaves little padding and much chance.
_BATCHES_SORTED_TOGETHER = 20
# A small file gets smaller batches than its paper's, or it would have too few steps to learn in.
_MIN_STEPS_AN_EPOCH = 25
_MIN_BATCH_ROWS = 4
_INFERENCE_ROWS = 64


class Hyperparameters(NamedTuple):
    epochs: int
    learning_rate: float
    batch_rows: int


def padded(rows: Sequence[Row]) -> list[Tensor]:
    return [torch.from_numpy(column).to(loop.best_device()) for column in pad(rows)]


def in_order_of_length(rows: Sequence[Row], size: int) -> list[list[int]]:
    order = sorted(range(len(rows)), key=lambda place: len(rows[place][0]))
    return [order[start : start + size] for start in range(0, len(order), size)]


def _batches(rows: Sequence[Row], max_rows: int, random: Random) -> list[list[Row]]:
    size = min(max_rows, max(len(rows) // _MIN_STEPS_AN_EPOCH, _MIN_BATCH_ROWS))
    shuffled, step = random.sample(rows, len(rows)), size * _BATCHES_SORTED_TOGETHER
    pools = [shuffled[start : start + step] for start in range(0, len(rows), step)]
    batches = [[pool[n] for n in places] for pool in pools for places in in_order_of_length(pool, size)]
    return random.sample(batches, len(batches))


def fit_rows(
    job: Job,
    network: nn.Module,
    rows: Callable[[int], Sequence[Row]],
    loss: Callable[..., Tensor],
    defaults: Hyperparameters,
    groups: Sequence[dict[str, Any]] = (),
) -> None:
    """Train a network. `rows` gives an epoch's rows, and `loss` takes their arrays, padded with zeros."""
    recipe = job.recipe
    loop.fit(
        network,
        groups or [{"params": network.parameters(), "scale": 1}],
        lambda epoch: _batches(rows(epoch), defaults.batch_rows, Random(f"{recipe.seed} {epoch}")),
        lambda batch: loss(*padded(batch)),
        loop.Schedule(
            recipe.epochs or defaults.epochs, recipe.learning_rate or defaults.learning_rate, recipe.seed
        ),
        job.folder / "checkpoint.safetensors",
    )
    if not all(parameter.isfinite().all() for parameter in network.parameters()):
        raise GoodwordError("the training diverged: try a lower --learning-rate")
    network.cpu().eval()


@torch.no_grad()
def outputs_of(network: nn.Module, rows: Sequence[Row]) -> Iterator[tuple[int, Array]]:
    """Yield each row's index, with the network's half-precision output for each token of its first array."""
    network.to(loop.best_device()).eval()
    for places in tqdm(in_order_of_length(rows, _INFERENCE_ROWS), "predicting", disable=None, leave=False):
        with loop.mixed_precision():
            batch = network(*padded([rows[place][:1] for place in places])).half().cpu().numpy()
        for place, output in zip(places, batch, strict=True):
            yield place, output[: len(rows[place][0])].copy()


@torch.no_grad()
def export_graph(network: nn.Module, inputs: Sequence[Row], path: Path) -> None:
    """Trace to ONNX on the longest of `inputs`, and check on the shortest that any length works."""
    shortest, longest = (pick(inputs, key=lambda row: len(row[0])) for pick in (min, max))
    names = [f"input{place}" for place in range(len(longest))]
    network.cpu().eval()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            tuple(torch.tensor(array)[None] for array in longest),
            path,
            input_names=names,
            dynamic_axes={name: {1: f"{name}_length"} for name in names},
            dynamo=False,  # the newer exporter needs another package, and takes many times as long
        )
    expected = network(*(torch.tensor(array)[None] for array in shortest))
    first = expected[0] if isinstance(expected, tuple) else expected
    if not np.allclose(Graph(path)(*shortest)[0], first[0].numpy(), atol=0.01):
        raise GoodwordError("the model reads differently once it is exported to ONNX: try another --encoder")
