"""Serving `xlnet-bilstm-crf`: entities, and the relations between them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace
from tokenizers import Tokenizer

from goodword.domain.mentions import Entity, Relation
from goodword.nlp.arrays import Array
from goodword.nlp.cleaning import Span, overlaps
from goodword.nlp.model import Prediction, Request
from goodword.nlp.model_files import GRAPH, RELATION_GRAPH, read_arrays, read_settings, read_tokenizer
from goodword.nlp.passages import with_probabilities
from goodword.nlp.runners import Graph
from goodword.nlp.tagging import tag_probabilities, viterbi
from goodword.nlp.tokens import MAX_CHARACTERS, piece_rows
from goodword.nlp.word_tags import TypedSpan, links_between, spans_from_tags, type_probabilities, word_spans


class Settings(msgspec.Struct):
    entity_tags: tuple[str, ...]
    # Empty where it learned no relations.
    relation_tags: tuple[str, ...]


class Window(NamedTuple):
    pieces: Array
    # The row of each word's first piece, counted from 1 because 0 is padding.
    firsts: Array
    words: list[Span]


def windows(tokenizer: Tokenizer, text: str) -> Iterator[Window]:
    """Split a text into the encoder's windows, leaving out any word that has no token."""
    words = word_spans(text)
    while words:
        origin = words[0][0]
        encoding = tokenizer.encode(text[origin : origin + MAX_CHARACTERS])
        reach = origin + max(end for _, end in encoding.offsets)
        taken = [word for word in words[:MAX_CHARACTERS] if word[1] <= reach] or words[:1]
        rows = {word: encoding.char_to_token(word[0] - origin) for word in taken}
        firsts = {word: row + 1 for word, row in rows.items() if row is not None}
        if firsts:
            yield Window(piece_rows(encoding), np.array([*firsts.values()], dtype=np.int64), [*firsts])
        words = words[len(taken) :]


def _entities(request: Request, prediction: Prediction, found: list[TypedSpan]) -> tuple[Entity, ...]:
    """Merge the tagged entities with the watched brands', which always come from the matcher."""
    text, names = request.text, request.spans
    entities = [entity for entity in prediction.entities if (entity.start, entity.end) in names]
    for start, end, kind in found:
        if not overlaps((start, end), names) and any(map(str.isalnum, text[start:end])):
            entities.append(Entity(text[start:end], kind, start, end))
    return tuple(sorted(entities, key=lambda entity: entity.start))


class Predictor:
    def __init__(self, folder: Path) -> None:
        self._settings = read_settings(folder, Settings)
        self._tokenizer, self._transitions = read_tokenizer(folder), read_arrays(folder)
        self._tag = Graph(folder / GRAPH)
        self._relate = Graph(folder / RELATION_GRAPH) if self._settings.relation_tags else None

    def __call__(self, request: Request, prediction: Prediction) -> Prediction:
        text, found, links, probabilities = request.text, [], [], dict[int, dict[str, float]]()
        for pieces, firsts, words in windows(self._tokenizer, text):
            emissions, states = self._tag(pieces, firsts)
            path = viterbi(emissions, self._transitions["entities"])
            found += spans_from_tags(words, [self._settings.entity_tags[tag] for tag in path])
            if request.wants_probabilities:
                probabilities |= self._probabilities(words, emissions)
            if self._relate:
                [emissions] = self._relate(states, np.array(path, dtype=np.int64), firsts)
                path = viterbi(emissions, self._transitions["relations"])
                links += links_between(
                    spans_from_tags(words, [self._settings.relation_tags[tag] for tag in path])
                )
        relations = (Relation(text[slice(*one)], name, text[slice(*other)]) for one, name, other in links)
        prediction = replace(
            prediction,
            entities=_entities(request, prediction, found),
            relations=tuple(dict.fromkeys(relations)),
        )
        return with_probabilities(request, prediction, entities=probabilities)

    def _probabilities(self, words: list[Span], emissions: Array) -> dict[int, dict[str, float]]:
        rows = tag_probabilities(emissions, self._transitions["entities"]).tolist()
        tags = self._settings.entity_tags
        return {start: type_probabilities(tags, row) for (start, _), row in zip(words, rows, strict=True)}
