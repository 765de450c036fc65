"""A method's network to an ONNX graph that reads one text of any length."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from goodword.domain.errors import GoodwordError
from goodword.nlp.methods.folder import Graph
from goodword.training.methods.rows import Row


@torch.no_grad()
def export_graph(network: nn.Module, inputs: Sequence[Row], path: Path) -> None:
    """Traces the longest of `inputs`, and checks on the shortest that the graph takes any length."""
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
