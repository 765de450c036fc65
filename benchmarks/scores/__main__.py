"""Prints the scores' figures of docs/benchmarks.md."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.scores.cost import report_cost

PARTS = ("cost", "airlines", "seats", "stances")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scores", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--mentions", type=int, default=1_000_000, help="for the cost (default: %(default)s)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if "cost" in args.only:
            report_cost(Path(folder, "cost"), args.mentions)
        # Only now: a child's peak memory starts from its parent's, which these imports swell.
        from benchmarks.scores.agreement import report_airlines, report_seats, report_stances

        for part, report in (
            ("airlines", report_airlines),
            ("seats", report_seats),
            ("stances", report_stances),
        ):
            if part in args.only:
                report(Path(folder, part))


if __name__ == "__main__":
    main()
