"""Prints the alerts' tables of docs/benchmarks.md."""

import argparse
import os
import statistics
import time
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.alerts.datasets import read_drills, score_nab
from benchmarks.alerts.drills import DrillScore, alert_minutes, score_drills
from benchmarks.alerts.elastalert import score_grid
from benchmarks.alerts.simulator import DAY_MINUTES, START_MS, Series, simulate
from goodword.detection.detectors import Detectors

CHECKOUT = Path(__file__).parents[2]
PARTS = ("drills", "nab", "simulated", "drift", "launches", "cost")
SENSITIVITIES = (0.5, 0.7, 1.0, 1.4, 2.0)
VOLUMES_AN_HOUR = (5, 60, 600, 60_000)
# No seed from here on was used in tuning.
FIRST_SEED = 10_000
DRILL_HEADINGS = ("Caught", "Median delay, minutes", "False a brand-week")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*headings: str) -> None:
    print()
    print_row(*headings)
    print("|---" * len(headings) + "|")


def drill_cells(score: DrillScore) -> tuple[str, str, str]:
    return f"{score.caught:.1%}", f"{score.median_delay_minutes:g}", f"{score.false_a_week:.2f}"


def report_drills(folder: Path, elastalert_python: Path | None, chart: Path) -> None:
    drills = read_drills(folder)
    runs = {value: [(series, alert_minutes(series, value)) for series in drills] for value in SENSITIVITIES}
    ours = {
        value: score_drills((series, alerts["negative_spike"]) for series, alerts in run)
        for value, run in runs.items()
    }
    print_header("Drill", *DRILL_HEADINGS)
    for series, alerts in runs[1.0]:
        print_row(series.name, *drill_cells(score_drills([(series, alerts["negative_spike"])])))
    dips = score_drills((series, alerts["reputation_dip"]) for series, alerts in runs[1.0])
    print(
        f"\nDips outside the crises: {dips.false_alerts}, or {dips.false_a_week * 30 / 7:.2f} a brand-month"
    )

    print_header("Detector", *DRILL_HEADINGS)
    for value, score in ours.items():
        print_row(f"Goodword, sensitivity {value:g}", *drill_cells(score))
    if not elastalert_python:
        print("\nElastAlert 2 and the chart are left out: see --elastalert-python")
        return
    theirs = score_grid(elastalert_python, drills)
    for budget in (0.5, 1, 5, float("inf")):
        within = [setting for setting in theirs if theirs[setting].false_a_week <= budget]
        if best := max(within, key=lambda setting: theirs[setting].caught, default=None):
            print_row(f"ElastAlert 2, best within {budget:g} false: {best}", *drill_cells(theirs[best]))

    from benchmarks.alerts.chart import draw

    draw(ours, list(theirs.values()), chart)


def report_nab(folder: Path) -> None:
    print_header("Sensitivity", "NAB standard score", "Windows found", "False")
    for value in (0.7, 1.0, 1.4):
        score = score_nab(folder, value)
        print_row(f"{value:g}", f"{score.normalised:.1f}", f"{score.found} of {score.windows}", score.false)


def report_simulated() -> None:
    print_header("Posts an hour", "Usual share", "Crises", *DRILL_HEADINGS)
    for volume in VOLUMES_AN_HOUR:
        for share, overdispersed in ((0.25, False), (0.25, True), (0.65, False)):
            brands = [
                simulate(FIRST_SEED + volume + seed, volume, share, overdispersed=overdispersed)
                for seed in range(6)
            ]
            score = score_drills((series, alert_minutes(series)["negative_spike"]) for series in brands)
            label = f"{share:.0%}" + ", overdispersed" * overdispersed
            print_row(f"{volume:,}", label, len(score.delays_minutes), *drill_cells(score))


def report_drift(runs: int = 20, drift_day: int = 7) -> None:
    print_header("Posts an hour", "Exactly one dip", "Median hours to the dip", "Spikes a run, in its 3 days")
    for volume in VOLUMES_AN_HOUR:
        hours, spikes = [], 0
        for seed in range(FIRST_SEED + volume, FIRST_SEED + volume + runs):
            alerts = alert_minutes(
                simulate(seed, volume, 0.25, days=14, crises=False, drift=(drift_day, 0.45))
            )
            dips = [minute / 60 - 24 * drift_day for minute in alerts["reputation_dip"]]
            hours += dips if len(dips) == 1 and dips[0] > 0 else []
            spikes += sum(0 <= minute / DAY_MINUTES - drift_day < 3 for minute in alerts["negative_spike"])
        print_row(f"{volume:,}", f"{len(hours)} of {runs}", f"{statistics.median(hours):.0f}", spikes / runs)


def launch_raises_spike(seed: int, volume: int, share: float) -> bool:
    """Return whether three hours of ten times the volume, at the usual share, raise a spike."""
    random, launch_minute = np.random.default_rng(seed), 5 * DAY_MINUTES
    total = random.poisson(np.repeat([volume / 60, volume / 6], [launch_minute, 180]))
    series = Series("launch", START_MS, total.tolist(), random.binomial(total, share).tolist(), [])
    return any(minute >= launch_minute for minute in alert_minutes(series)["negative_spike"])


def report_launches(runs: int = 50) -> None:
    print_header("Posts an hour", "Launches taken for a spike, 25% negative", "65% negative")
    for volume in VOLUMES_AN_HOUR:
        seeds = range(FIRST_SEED + volume, FIRST_SEED + volume + runs)
        wrong = [sum(launch_raises_spike(seed, volume, share) for seed in seeds) for share in (0.25, 0.65)]
        print_row(f"{volume:,}", *(f"{count} of {runs}" for count in wrong))


def report_cost() -> None:
    print_header("Posts an hour", "CPU microseconds a step", "State, kB of JSON")
    for volume in (1, 60_000):
        intervals, detectors = list(simulate(FIRST_SEED, volume, 0.25).intervals()), Detectors()
        started = time.process_time()
        for counts in intervals:
            detectors.step(counts)
        step_us = (time.process_time() - started) / len(intervals) * 1e6
        print_row(f"{volume:,}", f"{step_us:.1f}", f"{len(msgspec.json.encode(detectors)) / 1000:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.alerts", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--elastalert-python", type=Path, metavar="PATH", help="a Python that has elastalert2"
    )
    parser.add_argument("--chart", type=Path, default=CHECKOUT / "docs/images/alert-delay.png", metavar="PNG")
    args = parser.parse_args()
    datasets = Path(os.environ.get("GOODWORD_DATASETS") or CHECKOUT.parent / "shared/data")
    drills, nab = datasets / "crisis_drills", datasets / "nab_realtweets"
    for part, folder in (("drills", drills), ("nab", nab)):
        if part in args.only and not folder.is_dir():
            parser.error(f"{folder} is missing: set GOODWORD_DATASETS to the folder of data sets")
    if args.elastalert_python and not args.elastalert_python.is_file():
        parser.error(f"{args.elastalert_python} is not a file")
    reports = {
        "drills": lambda: report_drills(drills, args.elastalert_python, args.chart),
        "nab": lambda: report_nab(nab),
        "simulated": report_simulated,
        "drift": report_drift,
        "launches": report_launches,
        "cost": report_cost,
    }
    for part in args.only:
        reports[part]()


if __name__ == "__main__":
    main()
