"""The runs to measure: each variant on each task that it can learn."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from benchmarks.methods.sets import SETS
from goodword.domain.mentions import Relation
from goodword.nlp.local import LocalModel
from goodword.nlp.methods.model import open_folder
from goodword.nlp.methods.registry import METHODS
from goodword.nlp.model import Model, Prediction, Request
from goodword.nlp.model_files import DESCRIPTION
from goodword.training.methods.job import Recipe

# The default method is meant for a few labels, so it gets only so many. The others get all.
DEFAULT_ROWS = 2000


class Run(NamedTuple):
    task: str
    # None for the shipped model, as it is.
    recipe: Recipe | None

    @property
    def name(self) -> str:
        if not self.recipe:
            return f"{self.task}.shipped"
        return f"{self.task}.{self.recipe.variant}{'.rebalanced' * self.recipe.rebalance}"


def _runs() -> list[Run]:
    runs = []
    for task in SETS:
        runs.append(Run(task, None))
        for name, method in METHODS.items():
            if task.replace("relations", "entities") in method.tasks:
                runs += [Run(task, Recipe(name, variant)) for variant in (name, *method.variants)]
                runs += [Run(task, Recipe(name, name, rebalance=True))] * (
                    task == "sentiment" and name != "default"
                )
    return runs


RUNS = _runs()


class OpinionsAsRelations:
    """The shipped model, with its opinions given as relations, since those are what the test set marks."""

    def __init__(self) -> None:
        self._model = LocalModel()

    def predict(self, requests: Sequence[Request]) -> list[Prediction]:
        return [
            structs.replace(
                prediction,
                relations=tuple(
                    Relation(each.aspect, each.label, each.opinion) for each in prediction.opinions
                ),
            )
            for prediction in self._model.predict(requests)
        ]


def trained(
    run: Run, folder: Path, encoder: str, rows: int | None = None, epochs: int | None = None
) -> Model:
    """Load the run's model, training it only if `folder` does not hold it yet."""
    if not run.recipe:
        return OpinionsAsRelations() if run.task == "relations" else LocalModel()
    if not (folder / DESCRIPTION).exists():
        from goodword.training.fine_tuning import fit, with_defaults

        examples = SETS[run.task]().train[
            : rows or (DEFAULT_ROWS if run.recipe.method == "default" else None)
        ]
        recipe = with_defaults(run.recipe, examples)
        folder.mkdir(parents=True, exist_ok=True)
        fit(replace(recipe, encoder=recipe.encoder and encoder, epochs=epochs), examples, folder)
    return open_folder(folder)
