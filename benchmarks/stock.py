"""The usual stack: one transformer for sentiment and one for entities, timed once loaded and warm."""

import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from goodword.nlp.runners import usable_cores

# The usual sentiment model is this one fine-tuned. An untrained head, which it warns of, costs the same.
_SENTIMENT, _ENTITIES = "FacebookAI/roberta-base", "dslim/bert-base-NER"
_BATCH = 32


def _posts_per_second(stages: Sequence[Callable[[list[str]], object]], texts: list[str]) -> float:
    for stage in stages:
        stage(texts[:_BATCH])
    started = time.perf_counter()
    for stage in stages:
        stage(texts)
    return len(texts) / (time.perf_counter() - started)


def _in_int8(stage: Any, folder: Path) -> Callable[[list[str]], object]:
    """Export a stage's network to ONNX in int8, and run it with its tokenizer but without its decoding."""
    import onnxruntime
    import torch
    from onnxruntime.quantization import quantize_dynamic

    names = ["input_ids", "attention_mask"]
    sample = stage.tokenizer(["a text", "a longer text"], padding=True, return_tensors="pt")
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            stage.model,
            tuple(sample[name] for name in names),
            folder / "float.onnx",
            input_names=names,
            dynamic_axes={name: {0: "batch", 1: "length"} for name in names},
            dynamo=False,
        )
    quantize_dynamic(folder / "float.onnx", folder / "int8.onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    session = onnxruntime.InferenceSession(folder / "int8.onnx", options)

    def run(texts: list[str]) -> None:
        for start in range(0, len(texts), _BATCH):
            batch = stage.tokenizer(texts[start : start + _BATCH], padding=True, return_tensors="np")
            session.run(None, {name: batch[name] for name in names})

    return run


def stock_stages(**options: Any) -> list[Any]:
    from transformers import logging, pipeline

    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    return [
        pipeline("text-classification", _SENTIMENT, **options),
        pipeline("token-classification", _ENTITIES, aggregation_strategy="simple", **options),
    ]


def stock_rates(texts: list[str]) -> dict[str, float]:
    stages = stock_stages(device="cpu", batch_size=_BATCH)
    rates = {"stock stack": _posts_per_second(stages, texts)}
    with tempfile.TemporaryDirectory() as folder:
        quantised = [_in_int8(stage, Path(folder)) for stage in stages]
    return rates | {"its models in ONNX int8": _posts_per_second(quantised, texts)}
