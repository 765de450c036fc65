"""Reads the crisis drills and NAB's tweet volumes from the folder of data sets."""

import json
from pathlib import Path

from benchmarks.alerts.nab import NabScore, score_series
from benchmarks.alerts.simulator import Series
from goodword.detection.backtest import backtest
from goodword.detection.detectors import Detectors
from goodword.domain.times import MINUTE_MS
from goodword.sources.files.counts import read_history, with_empty_intervals
from goodword.sources.files.dates import DateReader


def read_drills(folder: Path) -> list[Series]:
    drills, read_time = [], DateReader()
    for name, onsets in json.loads((folder / "onsets.json").read_text()).items():
        history = read_history(folder / f"{name}.csv.gz")
        start_ms = history[0].start_ms
        total, negative = [counts.total for counts in history], [counts.negative for counts in history]
        minutes = [(read_time(onset) - start_ms) // MINUTE_MS for onset in onsets]
        drills.append(Series(name, start_ms, total, negative, minutes))
    return drills


def score_nab(folder: Path, sensitivity: float = 1.0) -> NabScore:
    """Score the rows at which `goodword backtest` opens a surge."""
    score, read_time = NabScore(0, 0, 0, 0.0), DateReader()
    for name, windows in json.loads((folder / "windows.json").read_text()).items():
        history = read_history(folder / name)
        row_at = {counts.start_ms: row for row, counts in enumerate(history)}
        incidents = backtest(with_empty_intervals(history), Detectors(), sensitivity)
        score += score_series(
            len(history),
            [(row_at[read_time(first)], row_at[read_time(last)]) for first, last in windows],
            [row_at[incident.opened.at_ms] for incident in incidents],
        )
    return score
