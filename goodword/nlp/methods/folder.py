"""A model folder: JSON, arrays and ONNX graphs, none of which can hold code."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from goodword.nlp.model_files import DESCRIPTION, GRAPH, TOKENIZER
from goodword.nlp.runners import cpu_session

Array = NDArray[Any]

S = TypeVar("S", bound=msgspec.Struct)

SETTINGS, RELATION_GRAPH, ARRAYS, REPORT = "settings.json", "relations.onnx", "arrays.npz", "report.json"
FILES = (DESCRIPTION, SETTINGS, TOKENIZER, GRAPH, RELATION_GRAPH, ARRAYS, REPORT)


class Description(msgspec.Struct):
    id: str
    method: str
    variant: str
    # It learned from posts that the shipped model leaves unscored, and so it reads those too.
    any_language: bool


class Graph:
    """One text a call, so that no post can sway another."""

    def __init__(self, path: Path) -> None:
        self._session = cpu_session(path)
        self._names = [each.name for each in self._session.get_inputs()]

    def __call__(self, *inputs: Array) -> list[Array]:
        # A variant's graph leaves out an input that it has no use for.
        feed = {name: inputs[int(name.removeprefix("input"))][None] for name in self._names}
        return [output[0] for output in self._session.run(None, feed)]


def read_arrays(folder: Path) -> dict[str, Array]:
    with np.load(folder / ARRAYS, allow_pickle=False) as stored:
        return dict(stored)


def read_settings(folder: Path, form: type[S]) -> S:
    return msgspec.json.decode((folder / SETTINGS).read_bytes(), type=form)


def softmax(logits: Array) -> Array:
    odds = np.exp(logits.astype(np.float64) - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def probabilities_of(names: tuple[str, ...], learned: list[str], logits: Array) -> list[float]:
    """Of each of `names`, from the logits of those that were `learned`."""
    found = dict(zip(learned, softmax(logits).tolist(), strict=True))
    return [found.get(name, 0.0) for name in names]
