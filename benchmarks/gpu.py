"""The fp16 path on a GPU: how often its labels are the CPU's, and its speed beside the stock stack's.

Each side is timed warm, from text to decoded labels, in one process and in several on the same card, as
Triton's instances would be. Ours gets the batches that Triton would give it.
"""

import argparse
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from threading import Barrier

from benchmarks.common import AIRLINE_TWEETS, DATASETS
from benchmarks.stock import stock_stages
from goodword.config.triton import MAX_REQUEST_POSTS
from goodword.nlp.cleaning import find_handles
from goodword.nlp.gpu import Fp16Runner
from goodword.nlp.local import LocalModel
from goodword.nlp.model import Prediction, Request
from goodword.training.datasets.files import read_table

Read = Callable[[list[Request]], object]

_SECONDS = 4
_LABELS: dict[str, Callable[[Prediction], object]] = {
    "sentiment": lambda prediction: prediction.sentiment and prediction.sentiment.label,
    "toward the brand": lambda prediction: [each.label for each in prediction.brands.values()],
    "emotion": lambda prediction: prediction.emotion,
    "entities": lambda prediction: prediction.entities,
    "opinions": lambda prediction: prediction.opinions,
}


def _requests() -> list[Request]:
    texts = [row["text"] for row in read_table(DATASETS / AIRLINE_TWEETS)]
    return [Request(text, {"airline": find_handles(text)[:1]}) for text in texts]


def _ours(folder: Path | None) -> Read:
    return LocalModel(folder, Fp16Runner).predict


def _stock() -> Read:
    stages = stock_stages(device="cuda", dtype="float16", batch_size=MAX_REQUEST_POSTS)
    return lambda requests: [stage([request.text for request in requests]) for stage in stages]


def _rate(load: Callable[[], Read], all_warm: Barrier) -> float:
    read, requests = load(), _requests()
    batches = [
        requests[start : start + MAX_REQUEST_POSTS] for start in range(0, len(requests), MAX_REQUEST_POSTS)
    ]
    for batch in batches[:4]:
        read(batch)
    all_warm.wait(timeout=300)
    started, posts, turn = time.perf_counter(), 0, 4
    while (seconds := time.perf_counter() - started) < _SECONDS:
        read(batch := batches[turn % len(batches)])
        posts, turn = posts + len(batch), turn + 1
    return posts / seconds


def _total_rate(load: Callable[[], Read], processes: int) -> float:
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(processes, context) as pool:
        return sum(pool.map(_rate, [load] * processes, [manager.Barrier(processes)] * processes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--processes", type=int, nargs="*", default=[1, 12])
    args = parser.parse_args()
    requests = _requests()
    on_cpu = LocalModel(args.model).predict(requests)
    on_gpu = LocalModel(args.model, Fp16Runner).predict(requests)
    for name, label in _LABELS.items():
        same = sum(label(first) == label(second) for first, second in zip(on_cpu, on_gpu, strict=True))
        print(f"{name}: the same as on the CPU for {same / len(requests):.1%} of posts", flush=True)
    for processes in args.processes:
        for name, load in (("ours", partial(_ours, args.model)), ("stock stack", _stock)):
            print(f"{name}, {processes} processes: {_total_rate(load, processes):,.0f} posts/s", flush=True)


if __name__ == "__main__":
    main()
