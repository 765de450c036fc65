"""Sentiment toward each brand, from a classifier that reads only whole texts."""

import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from goodword.nlp.decoding import sentiment_from
from goodword.nlp.model import Prediction, Probabilities, Request

# What the widely used tweet classifiers saw in place of names.
_HIDDEN_NAME = "@user"
_SENTENCE = re.compile(r".+?(?:[.!?;]+\s|\n|$)", re.DOTALL)


def with_names_hidden(request: Request, start: int = 0, end: int | None = None) -> str:
    pieces, end = [], len(request.text) if end is None else end
    for name_start, name_end in sorted(set(request.spans)):
        if start <= name_start < end:
            pieces += [request.text[start:name_start], _HIDDEN_NAME]
            start = name_end
    return "".join([*pieces, request.text[start:end]])


def passages(request: Request) -> Iterator[tuple[str, str]]:
    """Pair each brand with its text to classify: the whole post if it is alone, or else its sentences."""
    sentences = [found.span() for found in _SENTENCE.finditer(request.text)]
    for brand, spans in request.brands.items():
        own = [(start, end) for start, end in sentences if any(start <= at < end for at, _ in spans)]
        parts = own if own and len(request.brands) > 1 else [(0, len(request.text))]
        yield brand, "".join(with_names_hidden(request, *part) for part in parts)


def with_probabilities(request: Request, prediction: Prediction, **changes: object) -> Prediction:
    if not request.wants_probabilities:
        return prediction
    return replace(prediction, probabilities=replace(prediction.probabilities or Probabilities(), **changes))


def with_sentiment_from(
    classify: Callable[[str], list[float]], request: Request, prediction: Prediction
) -> Prediction:
    """Replace a prediction's sentiments. `classify` gives the probability of each of SENTIMENTS."""
    whole, own = with_names_hidden(request), dict(passages(request))
    classified = {text: classify(text) for text in {whole, *own.values()}}
    brands = {brand: classified[text] for brand, text in own.items()}
    prediction = replace(
        prediction,
        sentiment=sentiment_from(classified[whole]),
        brands={brand: sentiment_from(each) for brand, each in brands.items()},
    )
    return with_probabilities(request, prediction, sentiment=classified[whole], brands=brands)
