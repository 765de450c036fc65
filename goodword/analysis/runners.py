"""Running the model's graph in ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import onnxruntime

from goodword.analysis.decoding import Logits
from goodword.analysis.tokens import Tokens


class Runner(Protocol):
    def __call__(self, inputs: Sequence[Tokens]) -> list[Logits]:
        """The logits of each input, with one row a token."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Int8Runner:
    """One text a call, a thread a core. That is as fast as batches, and no post can sway another."""

    def __init__(self, graph: Path, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Planning memory for each length of text costs more than it saves.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._threads = ThreadPoolExecutor(threads or usable_cores(), thread_name_prefix="model")

    def __call__(self, inputs: Sequence[Tokens]) -> list[Logits]:
        return list(self._threads.map(self._run, inputs))

    def _run(self, tokens: Tokens) -> Logits:
        logits: Logits = self._session.run(None, {"tokens": tokens[None]})[0][0]
        return logits
