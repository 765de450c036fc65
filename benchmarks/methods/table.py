"""The results as the Markdown tables of docs/methods.md."""

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from benchmarks.methods.runs import Run

Columns = dict[str, tuple[str, ...]]

_OF_LABELS: Columns = {
    "Accuracy": ("accuracy",),
    "Macro-F1": ("macro", "f1"),
    "Kappa": ("kappa",),
    "ROC-AUC": ("roc_auc",),
}
_SCORES = {"Precision": "precision", "Recall": "recall", "F1": "f1"}
_COLUMNS: dict[str, Columns] = {
    "entities": {"Word accuracy": ("accuracy",)} | {title: ("micro", key) for title, key in _SCORES.items()},
    "relations": {title: ("relations", "micro", key) for title, key in _SCORES.items()},
}


def _read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_text())) if path.exists() else {}


def _percent(figures: Any, keys: Sequence[str]) -> str:
    for key in keys:
        figures = figures.get(key, {})
    return "" if figures == {} else f"{100 * figures:.1f}"


def print_tables(runs: Sequence[Run], results: Path) -> None:
    for task, own in groupby(runs, lambda run: run.task):
        columns = _COLUMNS.get(task, _OF_LABELS)
        print(f"\n| {task} | {' | '.join(columns)} | Posts a second | Alone |")
        print("|---" + "|---:" * (len(columns) + 2) + "|")
        for run in own:
            figures, rates = (_read(results / f"{run.name}.{kind}.json") for kind in ("accuracy", "speed"))
            cells = [_percent(figures, keys) for keys in columns.values()]
            cells += [f"{rates[way]:,}" if way in rates else "" for way in ("served", "alone")]
            print(f"| `{run.name.partition('.')[2]}` | {' | '.join(cells)} |")
