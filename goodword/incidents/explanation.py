"""Explains an incident by comparing its mentions with the usual ones."""

from collections.abc import Sequence

from goodword.analytics.formulas.phrases import key_terms, phrases_in
from goodword.detection.people import People
from goodword.domain.alerts import Explanation
from goodword.domain.mentions import Mention
from goodword.nlp.cleaning import words

_EXAMPLES = 3


def _typical(mentions: Sequence[Mention], themes: Sequence[str]) -> tuple[str, ...]:
    """Pick example posts by distinct people: on the leading themes, strongly felt, and unlike each other."""
    wordings = {mention.key: set(words(mention.post.text)) for mention in mentions}
    relevance = {}
    for mention in mentions:
        phrases = phrases_in(mention)
        on_theme = sum(0.5**place for place, theme in enumerate(themes, 1) if theme in phrases)
        relevance[mention.key] = on_theme + 0.2 * abs(mention.toward.score if mention.toward else 0)

    chosen: list[Mention] = []

    def marginal_relevance(mention: Mention) -> float:
        ours = wordings[mention.key]
        overlaps = (
            len(ours & wordings[other.key]) / (len(ours | wordings[other.key]) or 1) for other in chosen
        )
        return relevance[mention.key] - max(overlaps, default=0)

    while mentions and len(chosen) < _EXAMPLES:
        chosen.append(best := max(mentions, key=marginal_relevance))
        mentions = [
            m for m in mentions if m.post.person != best.post.person and wordings[m.key] != wordings[best.key]
        ]
    return tuple(mention.key for mention in chosen)


def explain(recent: Sequence[Mention], usual: Sequence[Mention], authors: int) -> Explanation:
    """Find the key terms and example posts of `recent`, which comes oldest first."""
    counted = list(filter(People().admit, recent))
    phrases, aspects = key_terms(counted, usual)
    return Explanation(authors, phrases, aspects, _typical(counted, phrases))
