"""SPARQL queries on the graph."""

from collections.abc import Iterable, Iterator
from tempfile import TemporaryDirectory

from pyoxigraph import Quad, QueryBoolean, QuerySolutions, Store, Triple

from goodword.domain.batching import batched
from goodword.domain.errors import GoodwordError
from goodword.domain.records import Json
from goodword.exports.graph.formats import triple_rows
from goodword.exports.graph.terms import PREFIXES, plain

# The graph is on disk, and this many of its triples are in memory at a time.
_TRIPLES_A_LOAD = 50_000


def _rows(graph: Store, query: str) -> Iterator[Json]:
    result = graph.query(query, prefixes=PREFIXES)
    if isinstance(result, QueryBoolean):
        yield {"answer": bool(result)}
    elif isinstance(result, QuerySolutions):
        variables = result.variables
        yield from ({name.value: plain(solution[name]) for name in variables} for solution in result)
    else:
        yield from triple_rows(result)


def _loaded(triples: Iterable[Triple], folder: str) -> Store:
    graph = Store(folder)
    for some in batched(triples, _TRIPLES_A_LOAD):
        graph.bulk_extend(Quad(triple.subject, triple.predicate, triple.object) for triple in some)
    return graph


def query_rows(triples: Iterable[Triple], query: str) -> Iterator[Json]:
    """A row for each solution of a SELECT, or for each triple of a CONSTRUCT; for an ASK, one."""
    try:
        # On an empty graph first, so that a typing mistake costs no wait.
        Store().query(query, prefixes=PREFIXES)
        with TemporaryDirectory(prefix="goodword-query-") as folder:
            yield from _rows(_loaded(triples, folder), query)
    except (SyntaxError, RuntimeError) as error:
        raise GoodwordError(f"can't run the query: {str(error)[:300]}") from error
