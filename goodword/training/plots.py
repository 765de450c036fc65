"""Plotting the confusion matrix and the ROC curves, side by side."""

from pathlib import Path

from matplotlib.figure import Figure
from sklearn.metrics import ConfusionMatrixDisplay, RocCurveDisplay, confusion_matrix

from goodword.domain.errors import GoodwordError
from goodword.training.metrics import ClassResults


def plot(results: ClassResults, path: Path) -> None:
    figure = Figure(figsize=(12, 5.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    counts = confusion_matrix(results.truth, results.found, labels=range(len(results.names)))
    matrix = ConfusionMatrixDisplay(counts, display_labels=results.names)
    matrix.plot(ax=left, cmap="Blues", colorbar=False, values_format=",d", xticks_rotation=30)
    left.set(title="Confusion matrix", xlabel="The prediction", ylabel="The label")
    right.plot([0, 1], [0, 1], color="grey", linestyle=":")
    # With one class there are no false positives to count.
    for place in results.labelled if len(results.labelled) > 1 else ():
        scores = results.probabilities[:, place]
        RocCurveDisplay.from_predictions(results.truth == place, scores, name=results.names[place], ax=right)
    right.set(
        title="ROC: each class against the rest", xlabel="False positive rate", ylabel="True positive rate"
    )
    try:
        figure.savefig(path, dpi=110)
    except ValueError as error:
        raise GoodwordError(f"{path}: {error}") from error
