"""Evaluating a model on labelled posts, as it would predict them in the monitor."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from tqdm import tqdm

from goodword.nlp.heads import SENTIMENTS, STANCES
from goodword.nlp.model import Model, Prediction, Probabilities
from goodword.nlp.word_tags import OUTSIDE, TypedSpan, tags_of, word_spans
from goodword.training.example import Example
from goodword.training.metrics import ClassResults, Figures, class_figures, match_figures

_BATCH_POSTS = 256


class Evaluation(NamedTuple):
    figures: Figures
    results: ClassResults

    @property
    def headline(self) -> tuple[str, float]:
        """The figure by which two models are compared."""
        if self.figures["task"] == "entities":
            return "F1 of whole entities", self.figures["micro"]["f1"]
        return "macro-F1", self.figures["macro"]["f1"]


def _predictions(model: Model, examples: Sequence[Example]) -> Iterator[Prediction]:
    requests = [replace(example.request, wants_probabilities=True) for example in examples]
    with tqdm(total=len(requests), unit=" posts", disable=None, leave=False) as progress:
        for start in range(0, len(requests), _BATCH_POSTS):
            predictions = model.predict(requests[start : start + _BATCH_POSTS])
            progress.update(len(predictions))
            yield from predictions


def _label_probabilities(example: Example, prediction: Prediction) -> list[float] | None:
    found = prediction.probabilities or Probabilities()
    if example.task == "stance":
        return found.stance
    return found.brands.get(example.target or "", found.sentiment)


def _of_labels(
    examples: Sequence[Example], predictions: Sequence[Prediction]
) -> tuple[Figures, ClassResults]:
    """Score sentiments or stances. An unscored post counts as neutral, since it too moves no score."""
    names = STANCES if examples[0].task == "stance" else SENTIMENTS
    given = list(map(_label_probabilities, examples, predictions))
    probabilities = np.array([each or [1 / len(names)] * len(names) for each in given])
    found = np.array([np.argmax(each) if each else names.index("neutral") for each in given])
    truth = np.array([names.index(example.label) for example in examples])
    results = ClassResults(names, truth, found, probabilities / probabilities.sum(1, keepdims=True))
    return class_figures(results) | {"unscored": given.count(None)}, results


def _entities_in(prediction: Prediction) -> list[TypedSpan]:
    return [TypedSpan(entity.start, entity.end, entity.type) for entity in prediction.entities]


def _word_results(examples: Sequence[Example], predictions: Sequence[Prediction]) -> ClassResults:
    truth, found, given = list[str](), list[str](), list[dict[str, float]]()
    for example, prediction in zip(examples, predictions, strict=True):
        words, at = word_spans(example.text), (prediction.probabilities or Probabilities()).entities
        truth += [tag[2:] or OUTSIDE for tag in tags_of(words, example.entity_spans)]
        found += [tag[2:] or OUTSIDE for tag in tags_of(words, _entities_in(prediction))]
        given += [at.get(start, {}) for start, _ in words]
    kinds = sorted({*truth, *found, *(kind for each in given for kind in each)} - {OUTSIDE}) or ["other"]
    rows = np.array(
        [[1 - sum(each.values()), *(each.get(kind, 0) for kind in kinds)] for each in given]
    ).clip(0, 1)
    names = [OUTSIDE, *kinds]
    return ClassResults(
        names, np.array([*map(names.index, truth)]), np.array([*map(names.index, found)]), rows
    )


def _of_entities(
    examples: Sequence[Example], predictions: Sequence[Prediction]
) -> tuple[Figures, ClassResults]:
    """Score entities: precision, recall and F1 on whole entities, and the other figures on words."""
    results = _word_results(examples, predictions)
    figures = class_figures(results) | match_figures(
        [(n, *each) for n, example in enumerate(examples) for each in example.entity_spans],
        [(n, *each) for n, prediction in enumerate(predictions) for each in _entities_in(prediction)],
    )
    if any(example.links for example in examples):
        figures["relations"] = match_figures(
            [
                (n, example.text[slice(*one)], example.text[slice(*other)], name)
                for n, example in enumerate(examples)
                for one, name, other in example.links
            ],
            [
                (n, one.subject, one.object, one.relation)
                for n, each in enumerate(predictions)
                for one in each.relations
            ],
        )
    return figures, results


def evaluate(model: Model, examples: Sequence[Example]) -> Evaluation:
    predictions, task = list(_predictions(model, examples)), examples[0].task
    figures, results = (_of_entities if task == "entities" else _of_labels)(examples, predictions)
    return Evaluation(
        {"model": predictions[0].model, "task": task, "posts": len(examples)} | figures, results
    )
