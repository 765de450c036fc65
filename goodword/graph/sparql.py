"""SPARQL queries on the graph."""

from collections.abc import Iterable, Iterator

from pyoxigraph import Quad, QueryBoolean, QuerySolutions, Store, Triple

from goodword.errors import GoodwordError
from goodword.graph.formats import plain, triple_rows
from goodword.graph.terms import PREFIXES
from goodword.views import Row


def query_rows(triples: Iterable[Triple], query: str) -> Iterator[Row]:
    """A row for each solution of a SELECT, or for each triple of a CONSTRUCT; for an ASK, one."""
    graph = Store()
    try:
        # On the empty graph first, so that a typing mistake costs no wait.
        graph.query(query, prefixes=PREFIXES)
        graph.bulk_extend(Quad(triple.subject, triple.predicate, triple.object) for triple in triples)
        answer = graph.query(query, prefixes=PREFIXES)
        if isinstance(answer, QueryBoolean):
            yield {"answer": bool(answer)}
        elif isinstance(answer, QuerySolutions):
            variables = answer.variables
            yield from ({name.value: plain(solution[name]) for name in variables} for solution in answer)
        else:
            yield from triple_rows(answer)
    except (SyntaxError, RuntimeError) as error:
        raise GoodwordError(f"can't run the query: {str(error)[:300]}") from error
