"""`goodword watch --once` and `goodword analyze` beside the stock stack, in one run on the same tweets.

Ours is timed whole: start-up, reading, matching, the model, storing and detection. The stock stack is timed
on its two models alone, once they are loaded and warm, over an even sample of the file.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

from benchmarks.common import AIRLINE_TWEETS, AIRLINES, DATASETS, GOODWORD, free_port
from benchmarks.stock import stock_rates
from goodword.training.datasets.files import read_table


def _wait_for_wall(port: int, process: subprocess.Popen[bytes]) -> None:
    while process.poll() is None:
        with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/api/brands"):
            return
        time.sleep(0.02)
    raise SystemExit("the command ended before its wall answered")


def time_command(name: str, arguments: Sequence[object], posts: int, serve: bool = False) -> float:
    """Run a command, and print and return its posts a second."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        started, wall = time.perf_counter(), ""
        command = [GOODWORD, *map(str, arguments), *([f"--port={port}"] if serve else [])]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        if serve:
            _wait_for_wall(port, process)
            wall = f", wall up in {time.perf_counter() - started:.2f} s"
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    if status:
        raise SystemExit(f"{name} failed")
    print(
        f"{name}: {posts / seconds:,.0f} posts/s, {seconds:.1f} s, {usage.ru_maxrss / 1000:.0f} MB{wall}",
        flush=True,
    )
    return posts / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=960, help="how many tweets the stock stack reads")
    sample = parser.parse_args().sample
    tweets = DATASETS / AIRLINE_TWEETS
    texts = [row["text"] for row in read_table(tweets)]

    # Ours goes first: a child's peak memory starts from its parent's, which torch would swell.
    watch = time_command("watch --once", ["watch", tweets, *AIRLINES, "--once"], len(texts), serve=True)
    analyze = time_command("analyze", ["analyze", tweets, *AIRLINES], len(texts))
    reviews = DATASETS / "skytrax/lounge.csv.gz"
    time_command("analyze, long reviews", ["analyze", reviews], len(list(read_table(reviews))))
    for name, rate in stock_rates(texts[:: len(texts) // sample][:sample]).items():
        print(f"{name}: {rate:.1f} posts/s")
        print(f"  watch is {watch / rate:.1f} times as fast, and analyze {analyze / rate:.1f} times")


if __name__ == "__main__":
    main()
