"""What a mention is counted under, besides its opinions: its emotion, its source and what it names. Pure."""

from collections.abc import Iterator
from functools import lru_cache

from goodword.analysis.matching import fold
from goodword.records import Mention


@lru_cache(maxsize=50_000)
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
