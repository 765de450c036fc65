"""A method takes over its task, and the shipped model does the rest."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import msgspec
from msgspec.structs import replace

from goodword.nlp.local import LocalModel
from goodword.nlp.methods.registry import METHODS
from goodword.nlp.model import Model, Prediction, Request
from goodword.nlp.model_files import DESCRIPTION, Description, loading
from goodword.nlp.runners import Int8Runner, Runner, usable_cores

# Each method's module has a `Rereader`, which is made from a folder and is one of these.
Reread = Callable[[Request, Prediction], Prediction]


class MethodModel:
    """A base model whose predictions `override` amends.

    With `any_language`, it also amends those of the posts that the base model leaves unscored.
    """

    def __init__(
        self, model_id: str, override: Reread, base: Model, any_language: bool, threads: int
    ) -> None:
        self._id, self.override, self._base, self._any_language = model_id, override, base, any_language
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="method")

    def read(self, requests: Sequence[Request]) -> list[Prediction]:
        return list(self._threads.map(self._read, requests, self._base.read(requests)))

    def _read(self, request: Request, reading: Prediction) -> Prediction:
        reading = replace(reading, model=self._id)
        if reading.sentiment or (self._any_language and request.text.strip()):
            return self.override(request.without(reading.ruled_out), reading)
        return reading


def open_folder(folder: Path | None, runner: Callable[[Path], Runner] = Int8Runner) -> Model:
    """Any folder that `goodword train` wrote, or with None the shipped model."""
    with loading(folder):
        stored = msgspec.json.decode((folder / DESCRIPTION).read_bytes()) if folder else {}
        if "method" not in stored:
            return LocalModel(folder, runner)
        description = msgspec.convert(stored, Description)
        if description.method not in METHODS:
            raise ValueError(f"this version of Goodword has no method {description.method}")
        reread = import_module(f"{__package__}.{METHODS[description.method].module}").Rereader(folder)
    return MethodModel(
        description.id, reread, LocalModel(None, runner), description.any_language, usable_cores()
    )
