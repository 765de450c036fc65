"""Why an alert was raised. Pure: an incident's mentions and the usual ones go in."""

from collections.abc import Sequence

from goodword.detection.people import People
from goodword.domain.alerts import Explanation
from goodword.domain.mentions import Mention
from goodword.incidents.phrases import phrases_in, standout
from goodword.nlp.cleaning import words

_EXAMPLES = 3


def _typical(mentions: Sequence[Mention], themes: Sequence[str]) -> tuple[str, ...]:
    """Posts by distinct people that hold the leading themes, are strongly felt, and are unlike each other."""
    wordings = {mention.key: set(words(mention.post.text)) for mention in mentions}
    merits = {}
    for mention in mentions:
        phrases = phrases_in(mention)
        on_theme = sum(0.5**place for place, theme in enumerate(themes, 1) if theme in phrases)
        merits[mention.key] = on_theme + 0.2 * abs(mention.toward.score if mention.toward else 0)

    chosen: list[Mention] = []

    def worth(mention: Mention) -> float:
        ours = wordings[mention.key]
        overlaps = (
            len(ours & wordings[other.key]) / (len(ours | wordings[other.key]) or 1) for other in chosen
        )
        return merits[mention.key] - max(overlaps, default=0)

    while mentions and len(chosen) < _EXAMPLES:
        chosen.append(best := max(mentions, key=worth))
        mentions = [
            m for m in mentions if m.post.person != best.post.person and wordings[m.key] != wordings[best.key]
        ]
    return tuple(mention.key for mention in chosen)


def explain(recent: Sequence[Mention], usual: Sequence[Mention], authors: int) -> Explanation:
    """`recent` comes oldest first."""
    voices = list(filter(People().admit, recent))
    phrases, aspects = standout(voices, usual)
    return Explanation(authors, phrases, aspects, _typical(voices, phrases))
