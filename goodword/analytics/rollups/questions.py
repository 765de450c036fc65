"""What can be asked of a brand and a period, and the formula that answers each."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Generic, TypeVar, get_args

from goodword.analytics.formulas.advocates import Crowd, Standing
from goodword.analytics.formulas.aspects import AspectScore, aspect_scores
from goodword.analytics.formulas.clusters import CognitiveLabel
from goodword.analytics.formulas.labels import top_labels
from goodword.analytics.formulas.people import Author, stances, top_authors
from goodword.analytics.formulas.sheets import SheetKind, TopicKind
from goodword.analytics.formulas.table import Table
from goodword.analytics.formulas.topics import Subject, top_subjects
from goodword.analytics.formulas.weights import movers
from goodword.nlp.subjects import Kind
from goodword.store.terms import sense_tag

T = TypeVar("T")


@dataclass
class Material:
    brand: str
    table: Table
    as_of_ms: int
    # Only for MOVERS: the net sentiment before the period, and the change of score.
    change: tuple[float, int | None] = (0, None)

    @cached_property
    def crowd(self) -> Crowd:
        return Crowd(self.table, self.as_of_ms)


@dataclass(frozen=True)
class Question(Generic[T]):
    name: str
    sheets: SheetKind
    # Of the answer.
    type: Any
    answer: Callable[[Material, int], T]


def _labels(material: Material, limit: int) -> list[tuple[CognitiveLabel, list[str]]]:
    return [
        (replace(label, senses=[]), [sense_tag(material.brand, sense) for sense in label.senses])
        for label in top_labels(material.table, limit)
    ]


def _movers(material: Material, _: int) -> list[tuple[CognitiveLabel, float]]:
    net_before, change = material.change
    found = movers(material.table, net_before, change) if change else []
    return [(replace(label, senses=[], wordings=label.wordings[:1]), points) for label, points in found]


def _aspects(kind: Kind, material: Material, limit: int) -> list[AspectScore]:
    return aspect_scores([material.table], [kind], limit)


def _subjects(kind: TopicKind, material: Material, limit: int) -> list[Subject]:
    return top_subjects(material.table, kind, limit)


def _authors(standing: Standing | None, material: Material, limit: int) -> list[Author]:
    return top_authors(material.crowd, standing, limit)


def _stances(material: Material, _: int) -> tuple[Counter[str], Counter[str]]:
    return stances(material.crowd)


_SUBJECT_KINDS: tuple[TopicKind, ...] = ("emotion", "source", "entity")
# Each label comes with the terms that find its posts.
LABELS = Question("labels", "labels", list[tuple[CognitiveLabel, list[str]]], _labels)
MOVERS = Question("movers", "labels", list[tuple[CognitiveLabel, float]], _movers)
STANCES = Question("stances", "people", tuple[dict[str, int], dict[str, int]], _stances)
ASPECTS = {
    kind: Question(kind, "aspects", list[AspectScore], partial(_aspects, kind)) for kind in get_args(Kind)
}
SUBJECTS = {
    kind: Question(kind, "subjects", list[Subject], partial(_subjects, kind)) for kind in _SUBJECT_KINDS
}
AUTHORS = {
    standing: Question(f"authors {standing}", "people", list[Author], partial(_authors, standing))
    for standing in (None, *get_args(Standing))
}
QUESTIONS: list[Question[Any]] = [
    LABELS,
    MOVERS,
    STANCES,
    *ASPECTS.values(),
    *SUBJECTS.values(),
    *AUTHORS.values(),
]
