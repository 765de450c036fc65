"""A graph around a brand that is small enough to draw."""

from collections.abc import Iterator

from msgspec.structs import replace

from goodword.analytics.people import rolled_advocate_rows
from goodword.analytics.results import Row
from goodword.analytics.rollups.questions import ASPECTS, SUBJECTS
from goodword.analytics.rollups.view import View
from goodword.analytics.selection import Selection
from goodword.nlp.subjects import aligned

_PEOPLE, _ASPECTS, _ENTITIES = 7, 13, 12


def _node(kind: str, name: str, posts: int, tone: float, **filters: str) -> Row:
    identity = next(iter(filters.values()), name)
    return {
        "id": f"{kind}:{identity}",
        "kind": kind,
        "name": name,
        "posts": posts,
        "tone": round(tone, 2),
        "filter": filters,
    }


def _neighbours(view: View, selection: Selection, brand: str) -> Iterator[tuple[Row, str]]:
    """Each with its relation to the brand."""
    for standing, relation in (("advocate", "advocates"), ("detractor", "detracts")):
        for row in rolled_advocate_rows(view, replace(selection, standing=standing), _PEOPLE):
            yield (
                _node(standing, row["handle"], row["posts"], row["sentiment"], author=row["author"]),
                relation,
            )
    for aspect in view.ask(ASPECTS["term"], [brand], selection.times, _ASPECTS)[brand][:_ASPECTS]:
        tone = 2 * aspect.positive_share - 1
        yield (
            _node("aspect", aspect.aspect, aspect.posts, tone, aspect=aspect.aspect),
            "praised" if tone > 0 else "criticised",
        )
    brands = set(map(aligned, view.ledgers))
    for name, kind, posts, tone in view.ask(SUBJECTS["entity"], [brand], selection.times, _ENTITIES)[brand][
        :_ENTITIES
    ]:
        if aligned(name) != aligned(brand):
            yield (
                _node("brand" if aligned(name) in brands else kind, name, posts, tone, entity=name),
                "named with",
            )


def neighbourhood(view: View, selection: Selection, brand: str) -> Row:
    hours = view.hours(selection.times)
    counts = hours.totals(view.excerpts_for([brand], hours)[brand].moment).hour
    centre = _node(
        "brand", brand, counts.mentions, (counts.positive - counts.negative) / (counts.scored or 1)
    )
    nodes, edges = [centre], []
    for node, relation in _neighbours(view, selection, brand):
        source, target = (node, centre) if "author" in node["filter"] else (centre, node)
        nodes.append(node)
        edges.append(
            {"source": source["id"], "target": target["id"], "relation": relation, "posts": node["posts"]}
        )
    return {"nodes": nodes, "edges": edges}
