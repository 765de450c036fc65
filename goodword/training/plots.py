"""The confusion matrix and the ROC curves, side by side."""

from pathlib import Path

from matplotlib.figure import Figure
from sklearn.metrics import ConfusionMatrixDisplay, RocCurveDisplay, confusion_matrix

from goodword.domain.errors import GoodwordError
from goodword.training.metrics import Answers


def plot(answers: Answers, path: Path) -> None:
    figure = Figure(figsize=(12, 5.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    counts = confusion_matrix(answers.truth, answers.found, labels=range(len(answers.names)))
    matrix = ConfusionMatrixDisplay(counts, display_labels=answers.names)
    matrix.plot(ax=left, cmap="Blues", colorbar=False, values_format=",d", xticks_rotation=30)
    left.set(title="Confusion matrix", xlabel="The model's answer", ylabel="The label")
    right.plot([0, 1], [0, 1], color="grey", linestyle=":")
    # With one class there are no false positives to count.
    for place in answers.labelled if len(answers.labelled) > 1 else ():
        scores = answers.probabilities[:, place]
        RocCurveDisplay.from_predictions(answers.truth == place, scores, name=answers.names[place], ax=right)
    right.set(
        title="ROC: each class against the rest", xlabel="False positive rate", ylabel="True positive rate"
    )
    try:
        figure.savefig(path, dpi=110)
    except ValueError as error:
        raise GoodwordError(f"{path}: {error}") from error
