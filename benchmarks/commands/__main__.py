"""Each command, start-up included, at a usual size and at ten times the posts, authors and days."""

import argparse
import re
import uuid
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import MADE_UP_BRANDS, Cost, measure

_SIZES = (1, 10)
_MAX_TIMES_THE_TIME, _MAX_TIMES_THE_MEMORY = 11, 1.5
_START_UP_RUNS = 5
_BRAND_OPTIONS = " ".join(f"--brand={brand}=@{brand}" for brand in MADE_UP_BRANDS)
_EXPORTS = ("mentions", "brands", "advocates", "detractors", "stances", "labels", "aspects", "alerts")
_ANSWERS = (
    *(f"export {what}" for what in _EXPORTS),
    "export graph --format=turtle",
    "export graph --format=graphml",
    "report --brand=Acme",
    "query SELECT(COUNT(*)AS?n){?post(gw:complainsAbout)?brand}",
    "backup {store}.gz",
)


class Bench:
    def __init__(self, folder: Path, only: str) -> None:
        self.folder, self._only = folder, only

    def cost(self, command: str, size: int = 1, store: str = "") -> Cost:
        words = command.replace("{size}", str(size)).replace("{store}", f"{store}-{size}").split()
        return measure(words, self.folder, {"GOODWORD_ELASTICSEARCH_PREFIX": f"{store or 'none'}-{size}"})

    def start_up(self, command: str, target_s: float) -> None:
        if self._only in command:
            cost = sorted(self.cost(command) for _ in range(_START_UP_RUNS))[_START_UP_RUNS // 2]
            missed = ", MISSED" * (cost.seconds > target_s)
            print(f"`{command}`: {cost.seconds:.2f} s, {cost.cpu_s:.2f} of CPU (target {target_s} s{missed})")

    def row(self, name: str, command: str, store: str = "", needed: bool = False) -> None:
        if needed or self._only in name:
            small, large = (self.cost(command, size, store) for size in _SIZES)
            time, memory = large.seconds / small.seconds, large.peak_mb / small.peak_mb
            missed = "MISSED" * (time > _MAX_TIMES_THE_TIME or memory > _MAX_TIMES_THE_MEMORY)
            print(
                f"| {name} | {small.seconds:.1f} | {large.seconds:.1f} | {time:.1f} | {large.cpu_s:.1f} "
                f"| {small.peak_mb:.0f} | {large.peak_mb:.0f} | {memory:.2f} | {missed} |",
                flush=True,
            )

    def answers(self, store: str, option: str, note: str = "") -> None:
        for command in (*_ANSWERS, "forget made_up_0"):
            self.row(re.sub(r" (SELECT|{).*", "", command) + note, f"{command} {option}", store)


def _call(name: str, *arguments: object) -> None:
    from benchmarks.commands import inputs

    getattr(inputs, name)(*arguments)


def _apart(name: str, *arguments: object) -> None:
    """Runs a function of `inputs` in another process, since this one must stay small."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(_call, name, *arguments).result()


def _run(bench: Bench, args: argparse.Namespace) -> None:
    folder = bench.folder
    (folder / "one.txt").write_text("Acme lost my parcel\n")
    bench.start_up("--help", 0.2)
    bench.start_up("analyze one.txt", 1.5)
    posts = {"tweets": args.tweets, "reviews": args.reviews}
    _apart("write_files", folder, posts, _SIZES)
    print("\n| Command | Seconds | At ten times | Ratio | Its CPU | Peak MB | At ten times | Ratio | |")
    print("|---" * 9 + "|")
    for kind, count in posts.items():
        file = f"{kind}-{{size}}.jsonl {_BRAND_OPTIONS}"
        bench.row(f"analyze, {count:,} {kind}", f"analyze {file}")
        bench.row(f"watch, {count:,} {kind}", f"watch {file} --once --data={{store}}", kind, kind == "tweets")
    bench.row("backtest, two weeks of minutes", "backtest counts-{size}.csv")

    print(f"| **{args.mentions:,} stored mentions** |")
    for size in _SIZES:
        _apart("fill_store", folder / f"big-{size}", folder / "tweets-10", args.mentions, size)
    bench.answers("big", "--data={store}")
    if (folder / "big-1.gz").exists():
        bench.row("restore from a backup", "restore big-{size}.gz --data={store}", "restored")
    if args.elasticsearch:
        prefix, option = f"benchmark-{uuid.uuid4().hex[:8]}", f"--elasticsearch={args.elasticsearch}"
        bench.row("move", f"move --data=big-{{size}} {option}", prefix, needed=True)
        bench.answers(prefix, option, ", on Elasticsearch")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.commands", description=__doc__)
    parser.add_argument("--tweets", type=int, default=400)
    parser.add_argument("--reviews", type=int, default=100)
    parser.add_argument("--mentions", type=int, default=10_000)
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows whose name holds this")
    parser.add_argument("--elasticsearch", metavar="URL", help="a spare server, to time that store too")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder, in which to leave the inputs")
    args = parser.parse_args()
    if args.keep:
        args.keep.mkdir()
    with TemporaryDirectory() as folder:
        _run(Bench((args.keep or Path(folder)).resolve(), args.only), args)


if __name__ == "__main__":
    main()
