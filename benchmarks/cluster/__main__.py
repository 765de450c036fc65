"""One worker's rate with inference replayed, and the delay from produce to websocket with real inference.

Kafka, Elasticsearch, Triton and the worker all share this machine's cores.
"""

import argparse
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import get_args

import numpy as np

from benchmarks.cluster.latency import POSTS_A_SECOND, measure_latency
from benchmarks.cluster.rate import Form, measure_rate
from benchmarks.cluster.recording import record
from benchmarks.common import AIRLINE_TWEETS, DATASETS
from goodword.nlp.runners import usable_cores
from infra.services import Elasticsearch, Kafka, Triton
from infra.services.install import FULL_JVM
from infra.services.triton import MODEL_REPOSITORY

_FORMS = {"plain": "Plain JSON, a post a message", "feed": "Through the feed"}


def report_rate(folder: Path, servers: Mapping[str, str], recording: Path, posts: int) -> None:
    if not recording.exists():
        record(recording)
    # Untimed, while the JVMs compile.
    measure_rate(folder / "warm-up", servers, recording, "feed", posts)
    print(f"\n{posts:,} posts, one worker, inference replayed\n")
    print("| Posts | Indexed, a second | Also scored and judged | Worker CPU ms a post | Servers' CPU ms |")
    print("|---|---|---|---|---|")
    for form in get_args(Form):
        rate = measure_rate(folder / form, servers, recording, form, posts)
        print(
            f"| {_FORMS[form]} | {posts / rate.indexed_s:,.0f} | {posts / rate.settled_s:,.0f} "
            f"| {1000 * rate.worker_cpu_s / posts:.3f} | {1000 * rate.servers_cpu_s / posts:.3f} |",
            flush=True,
        )


def report_latency(folder: Path, servers: Mapping[str, str], seconds: int) -> None:
    with Triton(folder, MODEL_REPOSITORY) as triton:
        delays = measure_latency(folder / "latency", {**servers, "GOODWORD_TRITON": triton.address}, seconds)
    median, p99, longest = 1000 * np.percentile(delays, [50, 99, 100])
    print(
        f"\nProduce to websocket, {len(delays):,} posts at {POSTS_A_SECOND} a second: "
        f"median {median:.0f} ms, p99 {p99:.0f} ms, longest {longest:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cluster", description=__doc__)
    parser.add_argument("--only", choices=("rate", "latency"))
    parser.add_argument("--posts", type=int, default=150_000, help="for the rate (default: %(default)s)")
    parser.add_argument("--seconds", type=int, default=60, help="for the latency (default: %(default)s)")
    parser.add_argument(
        "--recording", type=Path, help="keep the predictions in this file, and use them again"
    )
    options = parser.parse_args()
    if not (file := DATASETS / AIRLINE_TWEETS).exists():
        parser.error(f"{file} is missing: set GOODWORD_DATASETS to the folder of data sets")

    with ExitStack() as opened:
        folder = Path(opened.enter_context(tempfile.TemporaryDirectory()))
        servers = {}
        for server in (Kafka(folder), Elasticsearch(folder)):
            server.jvm_flags = FULL_JVM
            servers[f"GOODWORD_{server.name.upper()}"] = opened.enter_context(server).address
        print(f"On {usable_cores()} cores")
        if options.only != "latency":
            report_rate(folder, servers, (options.recording or folder / "recording").resolve(), options.posts)
        if options.only != "rate":
            report_latency(folder, servers, options.seconds)


if __name__ == "__main__":
    main()
