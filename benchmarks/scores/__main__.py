"""Prints the scores' figures of docs/benchmarks.md."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.scores.agreement import report_airlines, report_seats, report_stances

PARTS = {"airlines": report_airlines, "seats": report_seats, "stances": report_stances}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scores", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    with tempfile.TemporaryDirectory() as folder:
        for part in parser.parse_args().only:
            PARTS[part](Path(folder, part))


if __name__ == "__main__":
    main()
