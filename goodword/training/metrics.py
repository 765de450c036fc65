"""Metrics of how well a model's predictions match the labels."""

import math
import warnings
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

from goodword.nlp.arrays import Array

Figures = dict[str, Any]


class ClassResults(NamedTuple):
    names: Sequence[str]
    # Places in `names`, one an item.
    truth: Array
    found: Array
    # One row an item, and one column a name.
    probabilities: Array

    @property
    def labelled(self) -> list[int]:
        """The classes that the file has. Averages are over these alone."""
        return sorted(set(self.truth.tolist()))


def _figure(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), 4)


def _by_class(truth: Array, found: Array, names: dict[int, str]) -> Figures:
    def scores(average: str | None) -> Any:
        return metrics.precision_recall_fscore_support(
            truth, found, labels=list(names), average=average, zero_division=0
        )

    def named(values: Sequence[float]) -> Figures:
        return dict(zip(("precision", "recall", "f1"), map(_figure, values[:3]), strict=True))

    rows = zip(names.values(), zip(*scores(None), strict=True), strict=True)
    return {
        **{average: named(scores(average)) for average in ("macro", "micro", "weighted")},
        "classes": {name: named(row) | {"support": int(row[3])} for name, row in rows},
    }


def class_figures(results: ClassResults) -> Figures:
    names, truth, found, probabilities = results
    every, labelled = list(range(len(names))), results.labelled
    # A figure that the labels leave undefined, such as the ROC-AUC of one class, is None.
    with warnings.catch_warnings(action="ignore"):
        areas = {names[n]: metrics.roc_auc_score(truth == n, probabilities[:, n]) for n in labelled}
        figures = {
            "accuracy": _figure(metrics.accuracy_score(truth, found)),
            **_by_class(truth, found, {place: names[place] for place in labelled}),
            "kappa": _figure(metrics.cohen_kappa_score(truth, found)),
            "mcc": _figure(metrics.matthews_corrcoef(truth, found)),
            "roc_auc": _figure(np.mean(list(areas.values()))),
            "log_loss": _figure(metrics.log_loss(truth, probabilities, labels=every)),
            "confusion": {
                "labels": list(names),
                "rows": metrics.confusion_matrix(truth, found, labels=every).tolist(),
            },
        }
    for name, area in areas.items():
        figures["classes"][name]["roc_auc"] = _figure(area)
    return figures


def match_figures(marked: Collection[tuple[Any, ...]], found: Collection[tuple[Any, ...]]) -> Figures:
    """Score exact matches, such as of entities. Each item is a tuple that ends with its class."""
    items, sides = list({*marked, *found}), (set(marked), set(found))
    names = sorted({item[-1] for item in items})
    # With one column, scikit-learn would take the rows for those of a binary task.
    columns = MultiLabelBinarizer(classes=[*names, "", " "]).fit_transform
    truth, predicted = (columns([[item[-1]] * (item in side) for item in items] or [[]]) for side in sides)
    labelled = {item[-1] for item in marked} or {""}
    figures = _by_class(
        truth, predicted, {n: name for n, name in enumerate([*names, ""]) if name in labelled}
    )
    # Whatever is found and wrong counts against the whole, even in a class that the file lacks.
    return figures | {"micro": _by_class(truth, predicted, dict(enumerate([*names, ""])))["micro"]}
