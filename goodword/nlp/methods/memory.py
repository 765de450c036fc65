"""Serving `attention-memory`: the sentiment of a post, and toward each brand and aspect in it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from goodword.domain.mentions import Opinion
from goodword.nlp.arrays import Array, probabilities_of
from goodword.nlp.cleaning import Span, words
from goodword.nlp.decoding import sentiment_from
from goodword.nlp.heads import SENTIMENTS
from goodword.nlp.model import Prediction, Request
from goodword.nlp.model_files import GRAPH, read_settings
from goodword.nlp.passages import with_names_hidden, with_probabilities, with_sentiment_from
from goodword.nlp.runners import Graph

# Ids that stand for no word. The last two are the query in place of an aspect.
PADDING, START, WHOLE_POST, NAME = range(FIRST_WORD := 4)
_MAX_WORDS_A_SIDE = 300
_STRETCHED = re.compile(r"(\w)\1{2,}")


class Settings(msgspec.Struct):
    labels: list[str]
    tasks: list[str]
    # Words with one stem have one id, and stop words have none.
    ids: dict[str, int]


class Inputs(NamedTuple):
    context: Array
    # The attention by location: 1 beside the aspect, falling with each word further off.
    closeness: Array
    aspect: Array


def plain_words(text: str) -> list[str]:
    return [_STRETCHED.sub(r"\1", word) for word in words(text) if not any(map(str.isdigit, word))]


def _ids(ids: Mapping[str, int], text: str) -> list[int]:
    return [ids[word] for word in plain_words(text) if word in ids]


def text_inputs(ids: Mapping[str, int], text: str) -> Inputs:
    context = np.array([START, *_ids(ids, text)[: 2 * _MAX_WORDS_A_SIDE]], dtype=np.int64)
    return Inputs(context, np.ones(len(context), np.float32), np.array([WHOLE_POST], dtype=np.int64))


def target_inputs(ids: Mapping[str, int], request: Request, span: Span | None, aspect: str) -> Inputs:
    """Encode a target: `span` is None if the text only implies it, and `aspect` is empty for a brand."""
    query = np.array(_ids(ids, aspect) or [NAME], dtype=np.int64)
    if span is None:
        return text_inputs(ids, with_names_hidden(request))._replace(aspect=query)
    before = [START, *_ids(ids, with_names_hidden(request, 0, span[0]))[-_MAX_WORDS_A_SIDE:]]
    after = _ids(ids, with_names_hidden(request, span[1]))[:_MAX_WORDS_A_SIDE]
    distances = np.array([*range(len(before), 0, -1), *range(1, len(after) + 1)], dtype=np.float32)
    return Inputs(np.array(before + after, dtype=np.int64), 1 - distances / (len(distances) + 1), query)


class Predictor:
    def __init__(self, folder: Path) -> None:
        self._settings = read_settings(folder, Settings)
        self._run = Graph(folder / GRAPH)

    def __call__(self, request: Request, prediction: Prediction) -> Prediction:
        ids, tasks = self._settings.ids, self._settings.tasks
        if "sentiment" in tasks:
            prediction = with_sentiment_from(
                lambda text: self._classify(text_inputs(ids, text)), request, prediction
            )
        if "aspects" not in tasks:
            return prediction
        toward = {
            brand: self._classify(
                target_inputs(ids, request, min(spans, default=None), brand * request.about_aspects)
            )
            for brand, spans in request.brands.items()
            if spans or request.about_aspects or "sentiment" not in tasks
        }
        prediction = replace(
            prediction,
            brands=prediction.brands | {brand: sentiment_from(each) for brand, each in toward.items()},
            opinions=tuple(dict.fromkeys(self._relabelled(request, each) for each in prediction.opinions)),
        )
        before = prediction.probabilities.brands if prediction.probabilities else {}
        return with_probabilities(request, prediction, brands=before | toward)

    def _classify(self, inputs: Inputs) -> list[float]:
        return probabilities_of(SENTIMENTS, self._settings.labels, self._run(*inputs)[0])

    def _relabelled(self, request: Request, opinion: Opinion) -> Opinion:
        """Classify an opinion's aspect again. One that is named twice is taken nearest to the opinion."""
        said_at = request.text.find(opinion.opinion)
        places = (found.span() for found in re.finditer(re.escape(opinion.aspect), request.text))
        span = min(places, key=lambda place: abs(place[0] - said_at))
        inputs = target_inputs(
            self._settings.ids, request, span, "" if span in request.spans else opinion.aspect
        )
        return replace(opinion, label=sentiment_from(self._classify(inputs)).label)
