"""The criteria by which users choose posts, which the API and the command share."""

import dataclasses
from collections.abc import Callable
from functools import partial

from typing_extensions import TypedDict

from goodword.analytics.labels import clustered, saying
from goodword.analytics.selection import Selection
from goodword.domain.identities import account
from goodword.nlp.subjects import aligned, term_of
from goodword.store.fields import word_terms
from goodword.store.filters import And, Filter, Is, Or


class Criteria(TypedDict, total=False):
    # All must be in the text.
    words: str | None
    label: str | None
    source: str | None
    author: str | None
    stance: str | None
    emotion: str | None
    entity: str | None
    # An aspect is a category or a term.
    aspect: str | None
    category: str | None
    term: str | None
    # A cognitive label, of either polarity unless one is given.
    says: str | None
    polarity: str | None


def _words(text: str) -> Filter:
    # Mere punctuation is in no mention.
    return And(tuple(Is("word", word) for word in word_terms(text)) or (Is("word"),))


def _category(name: str) -> Filter:
    return Is("aspect", f"category {name.strip().casefold()}")


def _term(name: str) -> Filter:
    return Is("aspect", f"term {term_of(name)}")


_CONDITIONS: dict[str, Callable[[str], Filter]] = {
    "words": _words,
    **{name: partial(Is, name) for name in ("label", "source", "stance", "emotion")},
    "author": lambda name: Is("account", account(name)),
    "entity": lambda name: Is("entity", aligned(name)),
    "aspect": lambda name: _category(name) | _term(name),
    "category": _category,
    "term": _term,
}


def narrowed(selection: Selection, criteria: Criteria) -> Selection:
    for name, value in criteria.items():
        if name in _CONDITIONS and isinstance(value, str) and value.strip():
            selection = selection.where(_CONDITIONS[name](value))
    if wording := " ".join((criteria.get("says") or "").casefold().split()):
        labels = (
            (each.brand, label)
            for each in selection.each_brand()
            for label in clustered(each)
            if wording in label.wordings and criteria.get("polarity") in (None, label.polarity)
        )
        selection = selection.where(Or(tuple(saying(*each) for each in labels)))
        selection = dataclasses.replace(selection, is_comparable=selection.chosen is None)
    return selection
