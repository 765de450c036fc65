"""Which of a post's opinions are about a mention's brand. Pure."""

from functools import lru_cache

from goodword.domain.mentions import Mention, Opinion
from goodword.nlp.vocabulary import VAGUE, concepts


@lru_cache(maxsize=5000)
def is_vague(opinion_words: str) -> bool:
    return VAGUE.issuperset(concepts(opinion_words))


def _is_own(opinion: Opinion, mention: Mention) -> bool:
    if opinion.aspect in mention.names:
        # "Thanks, Acme" says only what its sentiment already does.
        return not is_vague(opinion.opinion)
    # Where a post names other brands too, an aspect is this one's only if it shares its sentiment.
    return not mention.other_names or (
        opinion.aspect not in mention.other_names and opinion.label == mention.label
    )


def own_opinions(mention: Mention) -> list[Opinion]:
    """Those for or against the brand, or something of the brand's."""
    return [
        opinion for opinion in mention.opinions if opinion.label != "neutral" and _is_own(opinion, mention)
    ]


def complains(mention: Mention) -> bool:
    """`complaint` is of the whole post, which may be aimed at another brand."""
    return (mention.complaint or 0) > 0.5 and mention.label == "negative"


def recommendation(mention: Mention) -> float:
    """The probability that the post recommends this brand."""
    return (mention.recommends or 0) if mention.label == "positive" else 0
