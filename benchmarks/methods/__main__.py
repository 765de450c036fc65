"""`accuracy` trains each variant and tests it; `speed` times each; `table` writes both into the docs."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks.methods.measures import measure_accuracy, measure_speed
from benchmarks.methods.runs import RUNS
from benchmarks.methods.table import write_tables


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.methods", description=__doc__)
    parser.add_argument("step", choices=("accuracy", "speed", "table"))
    parser.add_argument("--only", nargs="+", default=["*"], metavar="PATTERN", help="such as 'stance.*'")
    parser.add_argument("--encoder", default="intfloat/e5-small-v2", help="in place of both BERT and XLNet")
    parser.add_argument("--results", type=Path, default=Path("build/methods/results"))
    parser.add_argument("--models", type=Path, default=Path("build/methods/models"), help="those of `speed`")
    parser.add_argument("--jobs", type=int, default=1, help="how many to train at once, on a core each")
    parser.add_argument("--rows", type=int, help="for a trial: at most so many to train and to test on")
    parser.add_argument("--epochs", type=int, help="for a trial")
    args = parser.parse_args()
    args.results.mkdir(parents=True, exist_ok=True)
    runs = [run for pattern in args.only for run in RUNS if fnmatch(run.name, pattern)]
    if args.step == "accuracy":
        os.environ["TQDM_DISABLE"] = "1"
        if args.jobs > 1:
            os.environ["OMP_NUM_THREADS"] = "1"
        with ProcessPoolExecutor(args.jobs, get_context("spawn")) as pool:
            list(pool.map(partial(measure_accuracy, args), runs))
    elif args.step == "speed":
        for run in runs:
            measure_speed(args, run)
    else:
        write_tables(args.results)


if __name__ == "__main__":
    main()
