"""Decoding the model's logits into a prediction."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import cast

import numpy as np

from goodword.domain.mentions import Entity, Label, Sentiment, Stance
from goodword.nlp.cleaning import Span, blank, words
from goodword.nlp.heads import BRAND_TYPES, EMOTIONS, HEADS, SENTIMENTS, STANCES, Logits
from goodword.nlp.model import Prediction, Probabilities, Request
from goodword.nlp.opinions import opinions
from goodword.nlp.tagging import Tagged, tagged_spans
from goodword.nlp.tokens import BRAND_ID, INSIDE_WORD, PLACEHOLDER, WINDOW_TOKENS, Tokenised
from goodword.nlp.word_tags import type_probabilities

# Leaving English unscored is the worse mistake. The model leans to English on a few words, so they need less.
_OTHER_LANGUAGE_PROBABILITY, _OTHER_LANGUAGE_PROBABILITY_IF_SHORT = 0.6, 0.3
_MAX_WORDS_IF_SHORT = 4
_NAME_PROBABILITY = 0.5
_BRAND_TAGS = [tag[2:] in BRAND_TYPES for tag in HEADS["entity"].labels]
_LAST_LATIN_LETTER = "\u024f"


def _mean_probabilities(weighted: Sequence[tuple[Logits, int]]) -> list[float]:
    """Average the probabilities of several rows of logits, each with a weight."""
    mean = [0.0] * len(weighted[0][0])
    total_weight = sum(weight for _, weight in weighted)
    for logits, weight in weighted:
        odds = [math.exp(logit) for logit in logits.tolist()]
        scale = weight / total_weight / sum(odds)
        mean = [so_far + scale * odd for so_far, odd in zip(mean, odds, strict=True)]
    return mean


def sentiment_from(probabilities: list[float]) -> Sentiment:
    negative, _, positive = probabilities
    label = SENTIMENTS[probabilities.index(max(probabilities))]
    return Sentiment(cast(Label, label), round(positive - negative, 3))


def _entities(request: Request, found: Sequence[Tagged]) -> tuple[Entity, ...]:
    text = request.text
    kinds = {span: "product" if span in request.products else "organization" for span in request.spans}
    for kind, start, end, _ in found:
        if any(map(str.isalnum, text[start:end])):
            kinds[start - (text[start - 1 : start] in ("#", "@")), end] = kind
    return tuple(Entity(text[start:end], kind, start, end) for (start, end), kind in sorted(kinds.items()))


def _in_other_script(text: str, tokens: Tokenised) -> bool:
    """Tell whether most letters are not Latin. The model's vocabulary can't identify such a language."""
    if text.isascii():
        return False
    pieces = (
        text[start:end]
        for (start, end), shape in zip(tokens.offsets, tokens.shapes, strict=True)
        if shape != PLACEHOLDER
    )
    letters = [letter for letter in unicodedata.normalize("NFKC", "".join(pieces)) if letter.isalpha()]
    return 2 * sum(letter > _LAST_LATIN_LETTER for letter in letters) > max(len(letters), 3)


def _in_other_language(request: Request, probability: float) -> bool:
    if probability > _OTHER_LANGUAGE_PROBABILITY:
        return True
    return (
        probability > _OTHER_LANGUAGE_PROBABILITY_IF_SHORT
        and len(words(blank(request.text, request.spans))) <= _MAX_WORDS_IF_SHORT
    )


def _toward_brands(request: Request, tokens: Tokenised, windows: Sequence[Logits]) -> dict[str, list[float]]:
    unnamed = [brand for brand, spans in request.brands.items() if not spans]
    brands_at = defaultdict(list)
    for brand, spans in request.brands.items():
        for start, _ in spans:
            brands_at[start].append(brand)

    weighted = defaultdict(list)
    for number, window in enumerate(windows):
        first, length = number * WINDOW_TOKENS, len(window) - 2 - bool(unnamed)
        rows = {brand: [1] for brand in unnamed}
        for index in range(length):
            if tokens.ids[first + index] == BRAND_ID:
                for brand in brands_at[tokens.offsets[first + index][0]]:
                    rows.setdefault(brand, []).append(1 + bool(unnamed) + index)
        for brand in request.brands:
            if brand in rows:
                weighted[brand].append(
                    (window[rows[brand], HEADS["toward_brand"].columns].mean(axis=0), length + 1)
                )
            elif not rows:  # a stretch of a long post that names nobody is still about its brands
                weighted[brand].append((window[0, HEADS["sentiment"].columns], length + 1))
    return {brand: _mean_probabilities(weighted[brand]) for brand in request.brands if weighted[brand]}


def _brand_targets(request: Request, tokens: Tokenised) -> list[Tagged]:
    end_at = dict(request.spans)
    return [
        Tagged("brand", start, end_at[start], slice(row, row + 1))
        for row, (start, _) in enumerate(tokens.offsets)
        if tokens.ids[row] == BRAND_ID and start in end_at
    ]


def ordinary_words(request: Request, tokens: Tokenised, windows: Sequence[Logits]) -> tuple[str, ...]:
    """Find the doubtful brands that the text does not name. `windows` are its logits with no name hidden."""
    logits = np.concatenate([window[1:-1, HEADS["entity"].columns] for window in windows])
    odds = np.exp(logits)
    of_a_brand = odds[:, _BRAND_TAGS].sum(axis=1) / odds.sum(axis=1)

    def is_name(span: Span) -> bool:
        rows = [
            row
            for row, (start, _) in enumerate(tokens.offsets)
            if span[0] <= start < span[1] and tokens.shapes[row] != INSIDE_WORD
        ]
        return bool(rows) and bool(of_a_brand[rows].mean() > _NAME_PROBABILITY)

    return tuple(brand for brand in request.doubtful if not any(map(is_name, request.brands[brand])))


def _entity_probabilities(rows: Logits, tokens: Tokenised) -> dict[int, dict[str, float]]:
    by_word = {}
    for row, (start, _), shape in zip(rows, tokens.offsets, tokens.shapes, strict=True):
        if shape not in (INSIDE_WORD, PLACEHOLDER):
            tags = _mean_probabilities([(row[HEADS["entity"].columns], 1)])
            by_word[start] = type_probabilities(HEADS["entity"].labels, tags)
    return by_word


def decode(
    model: str, request: Request, tokens: Tokenised, windows: Sequence[Logits], pair: Logits | None
) -> Prediction:
    """Build a prediction from the logits of a text's `windows`, and of its `pair` with a premise."""
    text = request.text

    def probabilities(head: str) -> list[float]:
        return _mean_probabilities([(window[0, HEADS[head].columns], len(window)) for window in windows])

    if (
        not windows
        or _in_other_language(request, probabilities("language")[1])
        or _in_other_script(text, tokens)
    ):
        return Prediction(model, None, {}, _entities(request, ()))

    lead = 1 + (not all(request.brands.values()))
    rows = np.concatenate([window[lead:-1] for window in windows])
    aspects, emotions = tagged_spans("aspect", rows, tokens), probabilities("emotion")
    whole, toward = probabilities("sentiment"), _toward_brands(request, tokens, windows)
    asked_for = None
    if request.wants_probabilities:
        stance = None if pair is None else _mean_probabilities([(pair[0, HEADS["stance"].columns], 1)])
        asked_for = Probabilities(whole, toward, stance, _entity_probabilities(rows, tokens))
    return Prediction(
        model=model,
        sentiment=sentiment_from(whole),
        brands={brand: sentiment_from(each) for brand, each in toward.items()},
        entities=_entities(request, tagged_spans("entity", rows, tokens)),
        aspects=tuple(dict.fromkeys(text[aspect.start : aspect.end].casefold() for aspect in aspects)),
        stance=None if pair is None else cast(Stance, STANCES[pair[0, HEADS["stance"].columns].argmax()]),
        emotion=EMOTIONS[emotions.index(max(emotions))],
        complaint=round(probabilities("complaint")[1], 4),
        recommends=round(probabilities("recommends")[1], 4),
        opinions=opinions(text, rows, tokens, aspects + _brand_targets(request, tokens)),
        probabilities=asked_for,
    )
