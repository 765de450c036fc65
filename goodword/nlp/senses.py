"""What a post's opinions mean, apart from their wording. Pure."""

from functools import lru_cache

from goodword.domain.mentions import Mention, Opinion
from goodword.nlp.own_opinions import is_vague, own_opinions
from goodword.nlp.vocabulary import concepts

# What an opinion means: its polarity, its opinion's concepts and its aspect's, as in "negative/rude/staff".
# An opinion of the brand itself has no aspect. It is a string since thousands are hashed for each answer.
Sense = str


@lru_cache(maxsize=10_000)
def _reading(opinion: Opinion, of_the_brand: bool) -> tuple[Sense, str] | None:
    aspect = "" if of_the_brand else opinion.aspect
    said = set(concepts(opinion.opinion))
    about = set(concepts(aspect)) - said
    if not said or (not about and is_vague(opinion.opinion)):
        return None
    sense = f"{opinion.label}/{' '.join(sorted(said))}/{' '.join(sorted(about))}"
    return sense, " ".join(f"{opinion.opinion} {aspect}".casefold().split())


def senses(mention: Mention) -> list[tuple[Sense, str]]:
    """What the post says of its brand, each with its wording."""
    readings = (_reading(opinion, opinion.aspect in mention.names) for opinion in own_opinions(mention))
    return [reading for reading in readings if reading]
