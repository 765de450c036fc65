"""The model's rate through Triton beside its rate in this process, on the airline tweets.

The two take turns call by call, so that a change in the machine's load falls on both.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import AIRLINE_TWEETS, DATASETS
from goodword.config.triton import Triton as Settings
from goodword.nlp.local import LocalModel
from goodword.nlp.model import Model, Prediction, Request
from goodword.nlp.runners import usable_cores
from goodword.nlp.triton import TritonModel
from goodword.training.datasets.files import read_table
from goodword.watchlist.matching import Matcher
from infra.services.triton import MODEL_REPOSITORY, Triton

AIRLINES = ("AmericanAir", "JetBlue", "SouthwestAir", "United", "USAirways", "VirginAmerica")


def cpu_used_s(process: Path = Path("/proc/self")) -> float:
    """Sum the CPU time of a process and its living descendants, which here include the server's."""
    user_ticks, system_ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
    children = [child for listed in process.glob("task/*/children") for child in listed.read_text().split()]
    own_s = (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")
    return own_s + sum(cpu_used_s(Path("/proc", child)) for child in children)


@dataclass
class Timed:
    name: str
    model: Model
    wall_s: float = 0
    cpu_s: float = 0

    def predict(self, requests: Sequence[Request]) -> list[Prediction]:
        cpu_before_s, started = cpu_used_s(), time.perf_counter()
        predictions = self.model.predict(requests)
        self.wall_s += time.perf_counter() - started
        self.cpu_s += cpu_used_s() - cpu_before_s
        return predictions


def airline_requests(file: Path) -> list[Request]:
    matcher = Matcher({name: [f"@{name}"] for name in AIRLINES})
    return [Request(row["text"], matcher.find(row["text"])) for row in read_table(file)]


def take_turns(local: Timed, served: Timed, requests: Sequence[Request], call_posts: int) -> None:
    first, second = local, served
    for side in (first, second):
        side.model.predict(requests[:call_posts])  # untimed, since the first call allocates
    for start in range(0, len(requests), call_posts):
        call = requests[start : start + call_posts]
        if first.predict(call) != second.predict(call):
            raise SystemExit(f"the predictions differ, in the call that starts at post {start}")
        first, second = second, first


def report(local: Timed, served: Timed, posts: int) -> None:
    print("| Model | Posts a second | CPU ms a post | Cores busy |\n|---|---|---|---|")
    for side in (local, served):
        rate, cpu_ms, busy = posts / side.wall_s, 1000 * side.cpu_s / posts, side.cpu_s / side.wall_s
        print(f"| {side.name} | {rate:.0f} | {cpu_ms:.2f} | {busy:.2f} |")
    print(
        f"\nTriton keeps {local.wall_s / served.wall_s:.0%} of the in-process rate "
        f"({local.cpu_s / served.cpu_s:.0%} by CPU time). The predictions are equal."
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.triton", description=__doc__)
    parser.add_argument("--posts", type=int, help="read only the first so many")
    parser.add_argument("--call-posts", type=int, default=256, help="posts in each call (default: 256)")
    options = parser.parse_args()
    file = DATASETS / AIRLINE_TWEETS
    if not file.exists():
        parser.error(f"{file} is missing: set GOODWORD_DATASETS to the folder of data sets")
    requests = airline_requests(file)[: options.posts]

    with (
        tempfile.TemporaryDirectory() as directory,
        Triton(directory, MODEL_REPOSITORY) as server,
        closing(TritonModel(Settings(address=server.address))) as client,
    ):
        local, served = Timed("in process", LocalModel()), Timed("Triton", client)
        take_turns(local, served, requests, options.call_posts)
    print(f"{len(requests)} posts in calls of {options.call_posts}, on {usable_cores()} cores\n")
    report(local, served, len(requests))


if __name__ == "__main__":
    main()
