"""Running the model's graph in ONNX Runtime."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import onnxruntime

from goodword.nlp.arrays import Array
from goodword.nlp.heads import Logits
from goodword.nlp.tokens import Tokens


class Runner(Protocol):
    # How many posts are best given to one call. Calls may come from several threads at once.
    posts_per_call: int

    def __call__(self, inputs: Sequence[Tokens]) -> list[Logits]:
        """Compute the logits of each input, with one row a token."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Graph:
    """An ONNX graph on a CPU. It takes one text a call, and computes on its caller's thread."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # A memory plan would be kept for each length of text, and gain nothing.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        # A traced graph numbers its inputs, and leaves out any that its variant has no use for.
        names = [each.name for each in self._session.get_inputs()]
        self._places = {name: 0 if name == "tokens" else int(name.removeprefix("input")) for name in names}

    def __call__(self, *inputs: Array) -> list[Array]:
        feed = {name: inputs[place][None] for name, place in self._places.items()}
        return [output[0] for output in self._session.run(None, feed)]


class Int8Runner:
    """A runner of one text at a time. It is as fast as batches, and no post affects another."""

    posts_per_call = 4

    def __init__(self, graph: Path) -> None:
        self._graph = Graph(graph)

    def __call__(self, inputs: Sequence[Tokens]) -> list[Logits]:
        return [self._graph(tokens)[0] for tokens in inputs]
