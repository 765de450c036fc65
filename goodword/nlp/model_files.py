"""The files of a model folder: JSON, arrays and ONNX graphs, none of which can hold code."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from tokenizers import Tokenizer

from goodword.domain.errors import GoodwordError
from goodword.nlp.arrays import Array

SHIPPED_MODEL = Path(__file__).with_name("weights")
DESCRIPTION, GRAPH, TOKENIZER = "model.json", "model.onnx", "tokenizer.json"
SETTINGS, RELATION_GRAPH, ARRAYS, REPORT = "settings.json", "relations.onnx", "arrays.npz", "report.json"
FILES = (DESCRIPTION, SETTINGS, TOKENIZER, GRAPH, RELATION_GRAPH, ARRAYS, REPORT)

S = TypeVar("S", bound=msgspec.Struct)


def read_tokenizer(folder: Path) -> Tokenizer:
    return as_plain_text(Tokenizer.from_file(str(folder / TOKENIZER)))


def as_plain_text(tokenizer: Tokenizer) -> Tokenizer:
    """Make a tokenizer treat a special token that a post spells out, such as "[SEP]", as text."""
    tokenizer.encode_special_tokens = True
    return tokenizer


@contextmanager
def loading(folder: Path | None) -> Iterator[None]:
    """Report any failure to load a model folder as a GoodwordError."""
    try:
        yield
    except GoodwordError:
        raise
    except Exception as error:  # the tokenizer and the runtime raise no narrower type
        raise GoodwordError(f"{folder} is not a usable model folder: {error}") from error


class Description(msgspec.Struct):
    id: str
    method: str
    variant: str
    # It learned from posts that the shipped model leaves unscored, and so it reads those too.
    any_language: bool


def read_arrays(folder: Path) -> dict[str, Array]:
    with np.load(folder / ARRAYS, allow_pickle=False) as stored:
        return dict(stored)


def read_settings(folder: Path, form: type[S]) -> S:
    return msgspec.json.decode((folder / SETTINGS).read_bytes(), type=form)
