"""Running the model in fp16 on a GPU. Needs the `gpu` extra."""

from collections.abc import Sequence
from pathlib import Path

import onnxruntime

from goodword.domain.errors import GoodwordError
from goodword.nlp.arrays import batches_by_length, stack_padded
from goodword.nlp.heads import Logits
from goodword.nlp.onnx_graph import build_graph, read_weights
from goodword.nlp.tokens import Tokens

CUDA = "CUDAExecutionProvider"


def _open_session(graph: Path, provider: str, device: int) -> onnxruntime.InferenceSession:
    if provider not in onnxruntime.get_available_providers():
        raise GoodwordError(
            f"this onnxruntime has no {provider}: run pip uninstall -y onnxruntime onnxruntime-gpu, "
            "then pip install onnxruntime-gpu"
        )
    session = onnxruntime.InferenceSession(
        build_graph(read_weights(graph), "fp16").SerializeToString(),
        providers=[(provider, {"device_id": device} if provider == CUDA else {})],
    )
    # ONNX Runtime turns to the CPU with only a warning, both here and after a failed run.
    if provider not in session.get_providers():
        raise GoodwordError(
            f"{provider} did not start on GPU {device}: check the driver, CUDA and cuDNN "
            "against the versions that onnxruntime-gpu needs"
        )
    session.disable_fallback()
    return session


class Fp16Runner:
    """A runner of padded batches in fp16. Padding is masked, so a batch changes only the rounding.

    Raises:
        GoodwordError: if `provider` can't be used. It never falls back to the CPU.
    """

    posts_per_call = 128

    def __init__(self, graph: Path, device: int = 0, provider: str = CUDA, batch_tokens: int = 4096) -> None:
        self._session = _open_session(graph, provider, device)
        self._batch_tokens = batch_tokens

    def __call__(self, inputs: Sequence[Tokens]) -> list[Logits]:
        outputs: dict[int, Logits] = {}
        for indexes in batches_by_length(list(map(len, inputs)), self._batch_tokens, longest_first=True):
            padded = stack_padded([inputs[index] for index in indexes])
            [batch] = self._session.run(None, {"tokens": padded})
            for index, logits in zip(indexes, batch, strict=True):
                outputs[index] = logits[: len(inputs[index])]
        return [outputs[index] for index in range(len(inputs))]
