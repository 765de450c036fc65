"""What a mention is counted under: the aspects that it judges, and what it names. Pure."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from goodword.domain.mentions import Label, Mention
from goodword.nlp.folding import fold
from goodword.nlp.own_opinions import own_opinions
from goodword.nlp.vocabulary import concepts

Kind = Literal["category", "term"]


@lru_cache(maxsize=5000)
def term_of(aspect: str) -> str:
    """The same for an aspect's inflections and synonyms."""
    return " ".join(concepts(aspect))


def judgements(mention: Mention) -> Iterator[tuple[Kind, str, str, Label]]:
    """The kind, identity, wording and polarity of each aspect that the post is for or against."""
    for opinion in own_opinions(mention):
        yield "category", opinion.category, opinion.category, opinion.label
        if opinion.aspect not in mention.names and (term := term_of(opinion.aspect)):
            yield "term", term, " ".join(opinion.aspect.casefold().split()), opinion.label


def verdicts(mention: Mention) -> Iterator[tuple[Kind, str, str, int, int]]:
    """Each aspect's kind, identity and first wording, with the numbers of opinions for and against it."""
    said = defaultdict(list)
    for kind, identity, wording, polarity in judgements(mention):
        said[kind, identity].append((wording, polarity))
    for (kind, identity), own in said.items():
        positive = sum(polarity == "positive" for _, polarity in own)
        yield kind, identity, own[0][0], positive, len(own) - positive


@lru_cache(maxsize=5000)
def aligned(name: str) -> str:
    """The one spelling of an entity's name, whatever its case, accents, spaces or sign."""
    return "".join(fold(name).lstrip("#@").split())


def named(mention: Mention) -> Iterator[tuple[str, str]]:
    """The type and spelling of each entity but the brand itself and the accounts that are addressed."""
    for entity in mention.entities:
        is_brand = entity.text in mention.names and entity.type != "product"
        is_addressed = entity.text.startswith("@") and entity.text not in mention.other_names
        if not is_brand and not is_addressed:
            yield entity.type, entity.text
