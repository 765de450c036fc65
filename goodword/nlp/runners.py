"""Running the model's graph in ONNX Runtime."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import onnxruntime

from goodword.nlp.heads import Logits
from goodword.nlp.tokens import Tokens


class Runner(Protocol):
    # How many posts are best given to one call. Calls may come from several threads at once.
    posts_per_call: int

    def __call__(self, inputs: Sequence[Tokens]) -> list[Logits]:
        """The logits of each input, with one row a token."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cpu_session(graph: Path) -> onnxruntime.InferenceSession:
    """It computes on its caller's thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # A memory plan would be kept for each length of text, and gain nothing.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Int8Runner:
    """One text at a time, on the caller's thread. It is as fast as batches, and no post can sway another."""

    posts_per_call = 4

    def __init__(self, graph: Path) -> None:
        self._session = cpu_session(graph)

    def __call__(self, inputs: Sequence[Tokens]) -> list[Logits]:
        return [self._session.run(None, {"tokens": tokens[None]})[0][0] for tokens in inputs]
