"""Why an alert was raised. Pure: an incident's mentions and the usual ones go in."""

from collections.abc import Sequence

from goodword.alerts.people import People
from goodword.alerts.phrases import phrases_in, standout
from goodword.alerts.records import Explanation
from goodword.records import Mention

_EXAMPLES = 3
# Posts that share more of their phrases than this say the same thing.
_MOST_OVERLAP = 0.6


def _typical(mentions: Sequence[Mention], themes: Sequence[str]) -> tuple[str, ...]:
    """Distinct posts by distinct people that hold the leading themes, the most strongly felt first."""
    phrases = {mention.key: phrases_in(mention) for mention in mentions}

    def rank(mention: Mention) -> tuple[float, float, str]:
        on_theme = sum(1 / place for place, theme in enumerate(themes, 1) if theme in phrases[mention.key])
        return -on_theme, -abs(mention.toward.score) if mention.toward else 0, mention.key

    def alike(first: Mention, second: Mention) -> bool:
        ours, theirs = phrases[first.key], phrases[second.key]
        return first.post.person == second.post.person or len(ours & theirs) >= _MOST_OVERLAP * len(
            ours | theirs
        )

    chosen: list[Mention] = []
    for mention in sorted(mentions, key=rank):
        if len(chosen) < _EXAMPLES and not any(alike(mention, other) for other in chosen):
            chosen.append(mention)
    return tuple(mention.key for mention in chosen)


def explain(recent: Sequence[Mention], usual: Sequence[Mention], authors: int) -> Explanation:
    """`recent` comes oldest first."""
    voices = list(filter(People().admit, recent))
    phrases, aspects = standout(voices, usual)
    return Explanation(authors, phrases, aspects, _typical(voices, phrases))
