"""What has been looked up outside. It is a cache, and the graph's only source of links."""

from msgspec import Struct

from goodword.domain.records import Record


class Candidate(Struct, frozen=True):
    """An entity that a service offered."""

    iri: str
    description: str
    # Whether it is a company, a brand or a product, as far as the service says.
    commercial: bool


class Lookup(Record, frozen=True, kw_only=True):
    """One service's exact matches for one name."""

    collection = "lookups"
    indexed = ("name",)
    name: str
    service: str
    candidates: tuple[Candidate, ...]


class Expansion(Record, frozen=True, kw_only=True):
    """WordNet's synonyms of an aspect, whose term is the `key`."""

    collection = "expansions"
    synonyms: tuple[str, ...]
