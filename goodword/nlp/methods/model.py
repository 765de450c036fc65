"""A method takes over its task, and the shipped model does the rest."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import msgspec
from msgspec.structs import replace

from goodword.domain.errors import GoodwordError
from goodword.nlp.local import LocalModel
from goodword.nlp.methods.folder import Description
from goodword.nlp.methods.registry import METHODS
from goodword.nlp.model import Model, Prediction, Request
from goodword.nlp.model_files import DESCRIPTION
from goodword.nlp.runners import Int8Runner, Runner, usable_cores

# Each method's module has a `Rereader`, which is made from a folder and is one of these.
Reread = Callable[[Request, Prediction], Prediction]


class MethodModel:
    def __init__(self, description: Description, reread: Reread, others: Model) -> None:
        self._description, self.reread, self._others = description, reread, others
        self._threads = ThreadPoolExecutor(usable_cores(), thread_name_prefix="method")

    def read(self, requests: Sequence[Request]) -> list[Prediction]:
        return list(self._threads.map(self._read, requests, self._others.read(requests)))

    def _read(self, request: Request, reading: Prediction) -> Prediction:
        reading = replace(reading, model=self._description.id)
        if reading.sentiment or (self._description.any_language and request.text.strip()):
            return self.reread(request.without(reading.ruled_out), reading)
        return reading


def open_folder(folder: Path | None, runner: Callable[[Path], Runner] = Int8Runner) -> Model:
    """Any folder that `goodword train` wrote, or with None the shipped model."""
    try:
        stored = msgspec.json.decode((folder / DESCRIPTION).read_bytes()) if folder else {}
        if "method" not in stored:
            return LocalModel(folder, runner)
        description = msgspec.convert(stored, Description)
        if description.method not in METHODS:
            raise ValueError(f"this version of Goodword has no method {description.method}")
        reread = import_module(f"{__package__}.{METHODS[description.method].module}").Rereader(folder)
    except GoodwordError:
        raise
    except Exception as error:  # the tokenizer and the runtime raise no narrower type
        raise GoodwordError(f"{folder} is not a usable model folder: {error}") from error
    return MethodModel(description, reread, LocalModel(None, runner))
