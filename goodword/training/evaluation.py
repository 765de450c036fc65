"""A model's answers to labelled posts, as it would give them in the monitor."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from tqdm import tqdm

from goodword.nlp.heads import SENTIMENTS, STANCES
from goodword.nlp.model import Model, Prediction, Probabilities
from goodword.nlp.word_tags import OUTSIDE, Marked, tags_of, word_spans
from goodword.training.example import Example
from goodword.training.metrics import Answers, Figures, class_figures, match_figures

_POSTS_READ_TOGETHER = 256


class Evaluation(NamedTuple):
    figures: Figures
    answers: Answers

    @property
    def headline(self) -> tuple[str, float]:
        """The figure by which two models are compared."""
        if self.figures["task"] == "entities":
            return "F1 of whole entities", self.figures["micro"]["f1"]
        return "macro-F1", self.figures["macro"]["f1"]


def _readings(model: Model, examples: Sequence[Example]) -> Iterator[Prediction]:
    requests = [replace(example.request, wants_probabilities=True) for example in examples]
    with tqdm(total=len(requests), unit=" posts", disable=None, leave=False) as progress:
        for start in range(0, len(requests), _POSTS_READ_TOGETHER):
            readings = model.read(requests[start : start + _POSTS_READ_TOGETHER])
            progress.update(len(readings))
            yield from readings


def _label_probabilities(example: Example, reading: Prediction) -> list[float] | None:
    found = reading.probabilities or Probabilities()
    if example.task == "stance":
        return found.stance
    return found.brands.get(example.target or "", found.sentiment)


def _of_labels(examples: Sequence[Example], readings: Sequence[Prediction]) -> tuple[Figures, Answers]:
    """An unscored post counts as neutral, since it too moves no score."""
    names = STANCES if examples[0].task == "stance" else SENTIMENTS
    given = list(map(_label_probabilities, examples, readings))
    probabilities = np.array([each or [1 / len(names)] * len(names) for each in given])
    found = np.array([np.argmax(each) if each else names.index("neutral") for each in given])
    truth = np.array([names.index(example.label) for example in examples])
    answers = Answers(names, truth, found, probabilities / probabilities.sum(1, keepdims=True))
    return class_figures(answers) | {"unscored": given.count(None)}, answers


def _entities_in(reading: Prediction) -> list[Marked]:
    return [Marked(entity.start, entity.end, entity.type) for entity in reading.entities]


def _word_answers(examples: Sequence[Example], readings: Sequence[Prediction]) -> Answers:
    truth, found, given = list[str](), list[str](), list[dict[str, float]]()
    for example, reading in zip(examples, readings, strict=True):
        words, at = word_spans(example.text), (reading.probabilities or Probabilities()).entities
        truth += [tag[2:] or OUTSIDE for tag in tags_of(words, example.entity_spans)]
        found += [tag[2:] or OUTSIDE for tag in tags_of(words, _entities_in(reading))]
        given += [at.get(start, {}) for start, _ in words]
    kinds = sorted({*truth, *found, *(kind for each in given for kind in each)} - {OUTSIDE}) or ["other"]
    rows = np.array(
        [[1 - sum(each.values()), *(each.get(kind, 0) for kind in kinds)] for each in given]
    ).clip(0, 1)
    names = [OUTSIDE, *kinds]
    return Answers(names, np.array([*map(names.index, truth)]), np.array([*map(names.index, found)]), rows)


def _of_entities(examples: Sequence[Example], readings: Sequence[Prediction]) -> tuple[Figures, Answers]:
    """Precision, recall and F1 are of whole entities. The other figures can only be of words."""
    answers = _word_answers(examples, readings)
    figures = class_figures(answers) | match_figures(
        [(n, *each) for n, example in enumerate(examples) for each in example.entity_spans],
        [(n, *each) for n, reading in enumerate(readings) for each in _entities_in(reading)],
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
                for n, each in enumerate(readings)
                for one in each.relations
            ],
        )
    return figures, answers


def evaluate(model: Model, examples: Sequence[Example]) -> Evaluation:
    readings, task = list(_readings(model, examples)), examples[0].task
    figures, answers = (_of_entities if task == "entities" else _of_labels)(examples, readings)
    return Evaluation({"model": readings[0].model, "task": task, "posts": len(examples)} | figures, answers)
