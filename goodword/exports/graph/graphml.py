"""The graph as GraphML. Classes and literals become a node's attributes, and the other facts become edges."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from sqlite3 import Connection
from typing import IO
from xml.sax.saxutils import escape, quoteattr

from pyoxigraph import NamedNode, Triple

from goodword.domain.batching import batched
from goodword.exports.graph.terms import plain, shortened
from goodword.store.scratch import scratch_database

_SCHEMA = "CREATE TABLE attributes (node, name, value); CREATE TABLE edges (source, name, target)"
_TRIPLES_A_WRITE = 1000
_TYPES = {int: "long", float: "double", str: "string"}
# A parser would turn a bare one into a line feed.
_CARRIAGE_RETURN = {"\r": "&#13;"}


def _gather(triples: Iterable[Triple], database: Connection) -> dict[str, str]:
    """A node's facts come at any time, and GraphML wants them together. Returns each attribute's type."""
    types = {}
    for some in batched(triples, _TRIPLES_A_WRITE):
        edges, attributes = [], []
        for subject, predicate, value in some:
            name = shortened(predicate.value)
            if isinstance(value, NamedNode) and name != "type":
                edges.append((subject.value, name, value.value))
            else:
                shown = shortened(value.value) if name == "type" else plain(value)
                types[name] = _TYPES[type(shown)]
                attributes.append((subject.value, name, str(shown)))
        database.executemany("INSERT INTO edges VALUES (?, ?, ?)", edges)
        database.executemany("INSERT INTO attributes VALUES (?, ?, ?)", attributes)
    database.execute("INSERT INTO attributes (node) SELECT source FROM edges UNION SELECT target FROM edges")
    return types


def _node(node: str, rows: Iterable[tuple[str, str | None, str]]) -> str:
    attributes: dict[str, str] = {}
    for _, name, value in dict.fromkeys(rows):
        if name:
            several = name == "alternateName" and name in attributes
            attributes[name] = f"{attributes[name]}, {value}" if several else value
    data = (
        f'<data key="{name}">{escape(value, _CARRIAGE_RETURN)}</data>' for name, value in attributes.items()
    )
    return f"<node id={quoteattr(node)}>{''.join(data)}</node>"


def _lines(database: Connection, types: dict[str, str]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="utf-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for name, kind in types.items():
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>'
    yield '<key id="edge-label" for="edge" attr.name="label" attr.type="string"/>'
    yield '<graph edgedefault="directed">'
    attributes = database.execute("SELECT * FROM attributes ORDER BY node, rowid")
    yield from (_node(node, rows) for node, rows in groupby(attributes, itemgetter(0)))
    for number, (source, name, target) in enumerate(database.execute("SELECT DISTINCT * FROM edges")):
        # An IRI holds no quote.
        ends = f'source="{escape(source)}" target="{escape(target)}"'
        yield f'<edge id="e{number}" {ends}><data key="edge-label">{name}</data></edge>'
    yield "</graph></graphml>"


def write_graphml(triples: Iterable[Triple], output: IO[bytes]) -> None:
    with scratch_database(_SCHEMA) as database:
        output.writelines(f"{line}\n".encode() for line in _lines(database, _gather(triples, database)))
