"""The graph as rows, Turtle, JSON-LD and GraphML."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from goodword.graph.terms import PREFIXES, shortened, term
from goodword.views import Row

MEDIA_TYPES = {"turtle": "text/turtle", "jsonld": "application/ld+json", "graphml": "application/graphml+xml"}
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


def triple_rows(triples: Iterable[Triple]) -> Iterator[Row]:
    return (dict(zip(("subject", "predicate", "object"), map(plain, each), strict=True)) for each in triples)


def _write_graphml(triples: Iterable[Triple], output: IO[bytes]) -> None:
    """Classes and literals become a node's attributes, and the other facts become edges."""
    import networkx

    graph: networkx.MultiDiGraph[Any] = networkx.MultiDiGraph()
    for triple in triples:
        subject, name, value = plain(triple.subject), shortened(triple.predicate.value), plain(triple.object)
        graph.add_node(subject)
        if isinstance(triple.object, NamedNode) and name != "type":
            graph.add_edge(subject, value, key=f"{subject} {name} {value}", label=name)
        else:
            attributes, value = graph.nodes[subject], shortened(str(value)) if name == "type" else value
            several = name == "alternateName" and name in attributes
            attributes[name] = f"{attributes[name]}, {value}" if several else value
    networkx.write_graphml_xml(graph, output)


def write_graph(triples: Iterable[Triple], form: str, output: IO[bytes]) -> None:
    if form == "graphml":
        _write_graphml(triples, output)
    else:
        serialize(
            triples, output, RdfFormat.TURTLE if form == "turtle" else RdfFormat.JSON_LD, prefixes=PREFIXES
        )
