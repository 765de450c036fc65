"""Scores ElastAlert 2's spike rule on the negative counts, over a grid of its settings."""

import itertools
import json
import subprocess
from pathlib import Path

from benchmarks.alerts.drills import DrillScore, score_drills
from benchmarks.alerts.simulator import Series

GRID = [
    {"timeframe": minutes, "spike_height": height, "threshold_cur": min_count}
    for minutes, height, min_count in itertools.product((15, 30, 60, 120), (2, 3, 4, 6), (10, 20, 40))
]


def score_grid(python: Path, drills: list[Series]) -> dict[str, DrillScore]:
    """Score each setting. `python` is an interpreter that has the package elastalert2."""
    worker = subprocess.run(
        # Isolated, or this file would shadow the package of the same name.
        [python, "-I", Path(__file__).with_name("elastalert_worker.py")],
        input=json.dumps({"series": [series.negative for series in drills], "rules": GRID}),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return {
        ", ".join(f"{name} {value}" for name, value in options.items()): score_drills(
            zip(drills, json.loads(line), strict=True)
        )
        for options, line in zip(GRID, worker.stdout.splitlines(), strict=True)
    }
