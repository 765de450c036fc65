"""Fills the store's cache of look-ups, from which the graph takes its links and synonyms."""

from collections.abc import Iterator
from pathlib import Path

from goodword.config import Config
from goodword.domain.clock import now_ms
from goodword.domain.identities import digest
from goodword.domain.links import Expansion, Lookup
from goodword.domain.records import Json
from goodword.exports.graph import services
from goodword.exports.graph.alignment import plausible, same_as
from goodword.exports.graph.wordnet import noun_synonyms
from goodword.nlp.subjects import judgements
from goodword.store.base import Store
from goodword.store.brands import BrandDirectory


def link_entities(store: Store, config: Config, refresh: bool) -> Iterator[Json]:
    """Only the names of brands and of their configured products are sent, and nothing from a post's text."""
    directory = BrandDirectory(store)
    with services.open_client() as client:
        for brand in dict.fromkeys([*config.brands, *map(directory.name, directory.stored)]):
            settings = config.brand(brand)
            for name in (*(() if settings.same_as else (brand,)), *settings.products):
                context = settings.context if name == brand else (brand, *settings.context)
                for service in services.searches():
                    key = digest(service, name)
                    lookup = None if refresh else store.lookups.one(key)
                    if lookup is None:
                        found = services.candidates(client, service, name)
                        lookup = Lookup(
                            key=key, time_ms=now_ms(), name=name, service=service, candidates=found
                        )
                        store.write([lookup])
                    candidates = [
                        {"iri": c.iri, "description": c.description} for c in plausible(lookup, context)
                    ]
                    yield {
                        "name": name,
                        "service": service,
                        "same_as": same_as(lookup, context),
                        "candidates": candidates,
                    }


def expand_aspects(store: Store, wordnet: Path) -> Iterator[Json]:
    term_of = {
        wording: identity
        for mention in store.mentions()
        for kind, identity, wording, _ in judgements(mention)
        if kind == "term"
    }
    synonyms: dict[str, dict[str, None]] = {}
    for noun, found in noun_synonyms(wordnet, term_of).items():
        if found:
            synonyms.setdefault(term_of[noun], {}).update(dict.fromkeys(found))
            yield {"name": noun, "service": "wordnet", "synonyms": found}
    expansions = [
        Expansion(key=term, time_ms=now_ms(), synonyms=tuple(own)) for term, own in synonyms.items()
    ]
    store.write(expansions, [old for old in store.expansions.all() if old.key not in synonyms])
