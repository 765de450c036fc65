"""Serving a trained method: it takes over its task, and the shipped model does the rest."""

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

# Each method's module has a `Predictor`, which is made from a folder and is one of these.
Override = Callable[[Request, Prediction], Prediction]


class MethodModel:
    """A base model whose predictions `override` amends.

    With `any_language`, it also amends those of the posts that the base model leaves unscored.
    """

    def __init__(
        self, model_id: str, override: Override, base: Model, any_language: bool, threads: int
    ) -> None:
        self._id, self.override, self._base, self._any_language = model_id, override, base, any_language
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="method")

    def predict(self, requests: Sequence[Request]) -> list[Prediction]:
        return list(self._threads.map(self._predict, requests, self._base.predict(requests)))

    def _predict(self, request: Request, prediction: Prediction) -> Prediction:
        prediction = replace(prediction, model=self._id)
        if prediction.sentiment or (self._any_language and request.text.strip()):
            return self.override(request.without(prediction.ruled_out), prediction)
        return prediction


def open_folder(folder: Path | None, runner: Callable[[Path], Runner] = Int8Runner) -> Model:
    """Load any folder that `goodword train` wrote, or with None the shipped model."""
    with loading(folder):
        stored = msgspec.json.decode((folder / DESCRIPTION).read_bytes()) if folder else {}
        if "method" not in stored:
            return LocalModel(folder, runner)
        description = msgspec.convert(stored, Description)
        if description.method not in METHODS:
            raise ValueError(f"this version of Goodword has no method {description.method}")
        override = import_module(f"{__package__}.{METHODS[description.method].module}").Predictor(folder)
    return MethodModel(
        description.id, override, LocalModel(None, runner), description.any_language, usable_cores()
    )
