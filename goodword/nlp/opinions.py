"""Pairing each opinion with the aspects or brands that it is about."""

from collections.abc import Sequence
from typing import cast

from goodword.domain.mentions import Label, Opinion
from goodword.nlp.heads import CATEGORIES, HEADS, LINK_KEY, LINK_QUERY, SENTIMENTS, Logits
from goodword.nlp.tagging import Tagged, tagged_spans
from goodword.nlp.tokens import WINDOW_TOKENS, Tokenised


def opinions(text: str, rows: Logits, tokens: Tokenised, targets: Sequence[Tagged]) -> tuple[Opinion, ...]:
    found = []
    for opinion in tagged_spans("opinion", rows, tokens) if targets else ():
        first = opinion.rows.start
        links = (rows[:, LINK_KEY] @ rows[first, LINK_QUERY]).tolist()
        for target in targets:
            in_same_window = target.rows.start // WINDOW_TOKENS == first // WINDOW_TOKENS
            apart = target.end <= opinion.start or opinion.end <= target.start
            if in_same_window and apart and max(links[target.rows]) >= 0:
                both = rows[first] + rows[target.rows.start]
                category = CATEGORIES[both[HEADS["category"].columns].argmax()]
                label = cast(Label, SENTIMENTS[both[HEADS["polarity"].columns].argmax()])
                aspect, words = text[target.start : target.end], text[opinion.start : opinion.end]
                found.append(Opinion(aspect, words, category, label))
    return tuple(dict.fromkeys(found))
