"""The graph's vocabularies, and the names of its nodes."""

from functools import lru_cache
from urllib.parse import quote

from pyoxigraph import NamedNode

from goodword.analysis.matching import fold

PREFIXES = {
    "schema": "https://schema.org/",
    "gw": "urn:goodword:term:",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}


@lru_cache
def term(short: str) -> NamedNode:
    """From a name such as `schema:Brand`."""
    prefix, _, name = short.partition(":")
    return NamedNode(PREFIXES[prefix] + name)


def shortened(iri: str) -> str:
    return next((iri.removeprefix(base) for base in PREFIXES.values() if iri.startswith(base)), iri)


@lru_cache(maxsize=50_000)
def node(kind: str, name: str) -> NamedNode:
    return NamedNode(f"urn:goodword:{kind}:{quote(name, safe='')}")


def aligned(name: str) -> str:
    """The one spelling of an entity's name, whatever its case, accents, spaces or sign."""
    return "".join(fold(name).lstrip("#@").split())
