"""The graph's vocabularies, and the names of its nodes."""

from functools import lru_cache
from typing import Any
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode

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


@lru_cache
def shortened(iri: str) -> str:
    return next((iri.removeprefix(base) for base in PREFIXES.values() if iri.startswith(base)), iri)


@lru_cache(maxsize=5000)
def node(kind: str, name: str) -> NamedNode:
    return NamedNode(f"urn:goodword:{kind}:{quote(name, safe='')}")


_NUMBERS: dict[NamedNode, type[float]] = {
    term("xsd:integer"): int,
    term("xsd:decimal"): float,
    term("xsd:double"): float,
}


def plain(value: Any) -> str | float | None:
    """A node's IRI, or a literal's text or number."""
    if isinstance(value, Literal) and value.datatype in _NUMBERS:
        return _NUMBERS[value.datatype](value.value)
    return getattr(value, "value", value and str(value))
