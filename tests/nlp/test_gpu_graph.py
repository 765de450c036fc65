"""The fp16 graph, on the CPU provider: that checks its wiring and its mask, though not CUDA's arithmetic."""

import numpy as np
import onnxruntime
import pytest

from goodword.domain.errors import GoodwordError
from goodword.nlp.arrays import batches_by_length
from goodword.nlp.gpu import CUDA, Fp16Runner
from goodword.nlp.local import LocalModel
from goodword.nlp.model_files import SHIPPED_MODEL, read_tokenizer
from goodword.nlp.runners import Int8Runner
from goodword.nlp.tokens import PostTokeniser

GRAPH = SHIPPED_MODEL / "model.onnx"


@pytest.fixture(scope="module")
def fp16():
    return Fp16Runner(GRAPH, provider="CPUExecutionProvider", batch_tokens=400)


@pytest.fixture(scope="module")
def inputs():
    tokenise = PostTokeniser(read_tokenizer(SHIPPED_MODEL))
    long = tokenise("Pat flew to Paris and the crew were lovely, but the bags came late. " * 12)
    return [
        tokenise("ok").window(),
        long.window(),
        tokenise("Acme lost my parcel AGAIN", [(0, 4)]).window(),
        long.after(long),
        tokenise("thanks @pat, see https://example.com").window(addressed=True),
        tokenise("No, it is not.").after(tokenise("Our delivery is the fastest.")),
    ]


def test_fp16_agrees_with_int8(fp16, inputs):
    for logits, expected in zip(fp16(inputs), Int8Runner(GRAPH)(inputs), strict=True):
        assert (logits.shape, logits.dtype) == (expected.shape, expected.dtype)
        # The int8 graph rounds its activations too, so the two are close rather than equal.
        assert np.linalg.norm(logits - expected) < 0.08 * np.linalg.norm(expected)


def test_padding_and_neighbours_change_nothing(fp16, inputs):
    for logits, tokens in zip(fp16(inputs), inputs, strict=True):
        np.testing.assert_allclose(logits, fp16([tokens])[0], atol=0.02)


def test_no_inputs(fp16):
    assert fp16([]) == []


def test_batches_hold_like_lengths_within_the_limit():
    assert list(batches_by_length([3, 50, 10, 4, 9, 5], 20, longest_first=True)) == [[1], [2, 4], [5, 3, 0]]
    assert list(batches_by_length([3, 50, 10, 4, 9, 5], 20)) == [[0, 3, 5], [4, 2], [1]]


def test_a_runtime_without_cuda_is_an_error(monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(GoodwordError, match="pip install onnxruntime-gpu"):
        LocalModel(runner=Fp16Runner)


def test_a_fall_back_to_the_cpu_is_an_error(monkeypatch):
    class FallenBack:
        def get_providers(self):
            return ["CPUExecutionProvider"]

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA])
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda graph, providers: FallenBack())
    with pytest.raises(GoodwordError, match="did not start on GPU 1"):
        Fp16Runner(GRAPH, device=1)
