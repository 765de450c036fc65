"""The model's logits to a reading."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from goodword.analysis.cleaning import Span
from goodword.analysis.heads import HEADS, SENTIMENTS, STANCES
from goodword.analysis.model import Reading, Request
from goodword.analysis.tokens import BRAND_ID, INSIDE_WORD, PLACEHOLDER, WINDOW_TOKENS, Tokenised
from goodword.records import Entity, Label, Sentiment, Stance

Logits = NDArray[np.float32]

# Leaving English unscored is the worse mistake, so the model must be sure.
_OTHER_LANGUAGE_PROBABILITY = 0.9
_LAST_LATIN_LETTER = "\u024f"


def _mean_probabilities(votes: Sequence[tuple[Logits, int]]) -> list[float]:
    """The mean of several rows' probabilities, each with a weight."""
    mean = [0.0] * len(votes[0][0])
    total_weight = sum(weight for _, weight in votes)
    for logits, weight in votes:
        odds = [math.exp(logit) for logit in logits.tolist()]
        scale = weight / total_weight / sum(odds)
        mean = [so_far + scale * odd for so_far, odd in zip(mean, odds, strict=True)]
    return mean


def _sentiment(votes: Sequence[tuple[Logits, int]]) -> Sentiment:
    negative, _, positive = probabilities = _mean_probabilities(votes)
    label = SENTIMENTS[probabilities.index(max(probabilities))]
    return Sentiment(cast(Label, label), round(positive - negative, 3))


def _tagged_spans(head: str, rows: Logits, tokens: Tokenised) -> Iterator[tuple[str, int, int]]:
    """Runs of whole words. A word takes the tag of its first piece."""
    tags = rows[:, HEADS[head].columns].argmax(axis=1).tolist()
    if not any(tags):
        return
    run: list[Any] = []
    for tag, (start, end), shape in zip(tags, tokens.offsets, tokens.shapes, strict=True):
        edge, _, kind = HEADS[head].labels[0 if shape == PLACEHOLDER else tag].partition("-")
        if run and (shape == INSIDE_WORD or edge == "I"):
            run[2] = end
            continue
        if run:
            yield run[0], run[1], run[2]
        run = [kind, start, end] if kind and shape != INSIDE_WORD else []
    if run:
        yield run[0], run[1], run[2]


def _entities(text: str, brand_spans: set[Span], found: Iterator[tuple[str, int, int]]) -> tuple[Entity, ...]:
    kinds = dict.fromkeys(brand_spans, "organization")
    for kind, start, end in found:
        if any(map(str.isalnum, text[start:end])):
            kinds[start - (text[start - 1 : start] in ("#", "@")), end] = kind
    return tuple(Entity(text[start:end], kind, start, end) for (start, end), kind in sorted(kinds.items()))


def _in_other_script(text: str, tokens: Tokenised) -> bool:
    """The vocabulary holds little but Latin letters, so the model can't judge such a text's language."""
    if text.isascii():
        return False
    pieces = (
        text[start:end]
        for (start, end), shape in zip(tokens.offsets, tokens.shapes, strict=True)
        if shape != PLACEHOLDER
    )
    letters = [letter for letter in unicodedata.normalize("NFKC", "".join(pieces)) if letter.isalpha()]
    return 2 * sum(letter > _LAST_LATIN_LETTER for letter in letters) > max(len(letters), 3)


def _toward_brands(request: Request, tokens: Tokenised, windows: Sequence[Logits]) -> dict[str, Sentiment]:
    unnamed = [brand for brand, spans in request.brands.items() if not spans]
    brands_at = defaultdict(list)
    for brand, spans in request.brands.items():
        for start, _ in spans:
            brands_at[start].append(brand)

    votes = defaultdict(list)
    for number, window in enumerate(windows):
        first, length = number * WINDOW_TOKENS, len(window) - 2 - bool(unnamed)
        rows = {brand: [1] for brand in unnamed}
        for index in range(length):
            if tokens.ids[first + index] == BRAND_ID:
                for brand in brands_at[tokens.offsets[first + index][0]]:
                    rows.setdefault(brand, []).append(1 + bool(unnamed) + index)
        for brand in request.brands:
            if brand in rows:
                votes[brand].append(
                    (window[rows[brand], HEADS["toward_brand"].columns].mean(axis=0), length + 1)
                )
            elif not rows:  # a stretch of a long post that names nobody is still about its brands
                votes[brand].append((window[0, HEADS["sentiment"].columns], length + 1))
    return {brand: _sentiment(votes[brand]) for brand in request.brands if votes[brand]}


def decode(
    model: str, request: Request, tokens: Tokenised, windows: Sequence[Logits], pair: Logits | None
) -> Reading:
    """`windows` are the logits of the text's windows, and `pair` those of the text as a reply."""
    text = request.text
    brand_spans = {span for spans in request.brands.values() for span in spans}

    def votes(head: str) -> list[tuple[Logits, int]]:
        return [(window[0, HEADS[head].columns], len(window)) for window in windows]

    if (
        not windows
        or _mean_probabilities(votes("language"))[1] > _OTHER_LANGUAGE_PROBABILITY
        or _in_other_script(text, tokens)
    ):
        return Reading(model, None, {}, _entities(text, brand_spans, iter(())))

    lead = 1 + (not all(request.brands.values()))
    rows = np.concatenate([window[lead:-1] for window in windows])
    aspects = (text[start:end].casefold() for _, start, end in _tagged_spans("aspect", rows, tokens))
    return Reading(
        model=model,
        sentiment=_sentiment(votes("sentiment")),
        brands=_toward_brands(request, tokens, windows),
        entities=_entities(text, brand_spans, _tagged_spans("entity", rows, tokens)),
        aspects=tuple(dict.fromkeys(aspects)),
        stance=None if pair is None else cast(Stance, STANCES[pair[0, HEADS["stance"].columns].argmax()]),
    )
