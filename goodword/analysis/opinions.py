"""Pairing each opinion with the aspects or brands that it is about."""

from collections.abc import Sequence
from typing import cast

from goodword.analysis.heads import CATEGORIES, HEADS, LINK_KEY, LINK_QUERY, SENTIMENTS, Logits
from goodword.analysis.tagging import Tagged, tagged_spans
from goodword.analysis.tokens import WINDOW_TOKENS, Tokenised
from goodword.records import Label, Opinion

# An opinion with no sure target still takes its best one, down to this score. Chosen on ASTE's dev split.
_LOWEST_LINK_SCORE = -2.0


def opinions(text: str, rows: Logits, tokens: Tokenised, targets: Sequence[Tagged]) -> tuple[Opinion, ...]:
    found = []
    for opinion in tagged_spans("opinion", rows, tokens) if targets else ():
        first = opinion.rows.start
        links = (rows[:, LINK_KEY] @ rows[first, LINK_QUERY]).tolist()
        scores = {
            (target.start, target.end, target.rows.start): max(links[target.rows])
            for target in targets
            if target.rows.start // WINDOW_TOKENS == first // WINDOW_TOKENS
            and (target.end <= opinion.start or opinion.end <= target.start)
        }
        enough = min(0, max([_LOWEST_LINK_SCORE, *scores.values()]))
        for (start, end, row), score in scores.items():
            if score >= enough:
                both = rows[first] + rows[row]
                category = CATEGORIES[both[HEADS["category"].columns].argmax()]
                label = cast(Label, SENTIMENTS[both[HEADS["polarity"].columns].argmax()])
                found.append(Opinion(text[start:end], text[opinion.start : opinion.end], category, label))
    return tuple(dict.fromkeys(found))
