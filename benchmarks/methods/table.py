"""The results, written into the tables of docs/methods.md."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from benchmarks.methods.runs import RUNS, Run

Columns = dict[str, tuple[str, ...]]

_PAGE = Path(__file__).resolve().parents[2] / "docs/methods.md"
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
    return "not run" if figures == {} else f"{100 * figures:.1f}"


def _table(task: str, runs: Iterable[Run], results: Path) -> str:
    columns = _COLUMNS.get(task, _OF_LABELS)
    lines = [
        f"| {task} | {' | '.join(columns)} | Posts a second | Alone |",
        "|---" + "|---:" * (len(columns) + 2) + "|",
    ]
    for run in runs:
        figures, rates = (_read(results / f"{run.name}.{kind}.json") for kind in ("accuracy", "speed"))
        cells = [_percent(figures, keys) for keys in columns.values()]
        cells += [f"{rates[way]:,}" if way in rates else "" for way in ("served", "alone")]
        lines.append(f"| `{run.name.partition('.')[2]}` | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def write_tables(results: Path) -> None:
    page = _PAGE.read_text(encoding="utf-8")
    for task, runs in groupby(RUNS, lambda run: run.task):
        page = re.sub(rf"(?m)^\| {task} \|.*\n(?:\|.*\n)*", _table(task, runs, results), page)
    _PAGE.write_text(page, encoding="utf-8")
