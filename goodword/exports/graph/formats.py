"""The graph as rows, Turtle, JSON-LD and GraphML."""

from collections.abc import Iterable, Iterator
from typing import IO

from pyoxigraph import RdfFormat, Triple, serialize

from goodword.domain.records import Json
from goodword.exports.graph.graphml import write_graphml
from goodword.exports.graph.terms import PREFIXES, plain

MEDIA_TYPES = {"turtle": "text/turtle", "jsonld": "application/ld+json", "graphml": "application/graphml+xml"}


def triple_rows(triples: Iterable[Triple]) -> Iterator[Json]:
    return (dict(zip(("subject", "predicate", "object"), map(plain, each), strict=True)) for each in triples)


def write_graph(triples: Iterable[Triple], form: str, output: IO[bytes]) -> None:
    if form == "graphml":
        write_graphml(triples, output)
    else:
        serialize(
            triples, output, RdfFormat.TURTLE if form == "turtle" else RdfFormat.JSON_LD, prefixes=PREFIXES
        )
