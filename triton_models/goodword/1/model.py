"""Goodword's model on Triton's Python backend."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as backend

from goodword.domain.errors import BadRowError, missing_extra
from goodword.nlp.methods.model import open_folder
from goodword.nlp.serving import INPUT_NAME, OUTPUT_NAME, predict_batch


class TritonPythonModel:
    def initialize(self, instance: dict[str, str]) -> None:
        named = os.environ.get("GOODWORD_MODEL")
        folder = Path(named) if named else None
        if instance["model_instance_kind"] == "GPU":
            with missing_extra("gpu"):
                from goodword.nlp.gpu import Fp16Runner

            device = int(instance["model_instance_device_id"])
            self._model = open_folder(folder, partial(Fp16Runner, device=device))
        else:
            self._model = open_folder(folder)

    def execute(self, requests: list[Any]) -> list[Any]:
        tensors = [backend.get_input_tensor_by_name(request, INPUT_NAME) for request in requests]
        batch = [tensor.as_numpy().ravel().tolist() for tensor in tensors]
        return [_response(result) for result in predict_batch(self._model, batch)]


def _response(result: list[bytes] | Exception) -> Any:
    if isinstance(result, BadRowError):
        error = backend.TritonError(str(result), backend.TritonError.INVALID_ARG)
    elif isinstance(result, Exception):
        error = backend.TritonError(f"{type(result).__name__}: {result}", backend.TritonError.INTERNAL)
        backend.Logger.log_error(error.message())
    else:
        rows = np.array(result, dtype=object).reshape(-1, 1)
        return backend.InferenceResponse([backend.Tensor(OUTPUT_NAME, rows)])
    return backend.InferenceResponse(error=error)
