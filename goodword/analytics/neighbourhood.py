"""A graph around a brand that is small enough to draw."""

from collections import Counter
from itertools import chain
from typing import Literal

from typing_extensions import TypedDict

from goodword.analytics.formulas.aspects import leading
from goodword.analytics.opinions import aspect_rows
from goodword.analytics.people import ranked_rows
from goodword.analytics.selection import Selection, in_parallel
from goodword.nlp.subjects import aligned

_PEOPLE, _ASPECTS, _ENTITIES = 7, 13, 12
_Relation = Literal["advocates", "detracts", "praised", "criticised", "named with"]


class NodeRow(TypedDict):
    id: str
    kind: str
    name: str
    posts: int
    tone: float
    # The parameters that give its posts in a search.
    filter: dict[str, str]


class EdgeRow(TypedDict):
    source: str
    target: str
    relation: _Relation
    posts: int


class Neighbourhood(TypedDict):
    nodes: list[NodeRow]
    edges: list[EdgeRow]


def _node(kind: str, name: str, posts: int, tone: float, **filters: str) -> NodeRow:
    id_ = ":".join([kind, *(filters.values() or [name])])
    return {"id": id_, "kind": kind, "name": name, "posts": posts, "tone": round(tone, 2), "filter": filters}


def _entities(selection: Selection) -> list[NodeRow]:
    brands = {aligned(selection.view.brands.name(brand)) for brand in selection.view.brands.stored}
    nodes = []
    for own in leading(selection.store.aggregate(selection.filter, ["entity_spelling"]), _ENTITIES):
        spellings = Counter[tuple[str, str]]()
        for (_, type_, name), posts in sorted(own, key=lambda each: each[0][1:]):
            spellings[type_, name] += posts
        [((type_, name), _)] = spellings.most_common(1)
        tone = sum(int(sign) * posts for (sign, *_), posts in own) / spellings.total()
        nodes.append(
            _node("brand" if aligned(name) in brands else type_, name, spellings.total(), tone, entity=name)
        )
    commonest = sorted(nodes, key=lambda node: (-node["posts"], node["name"]))[:_ENTITIES]
    return [node for node in commonest if aligned(node["name"]) != aligned(selection.name)]


def _people(selection: Selection) -> list[tuple[NodeRow, _Relation]]:
    return [
        (
            _node(
                row["standing"],
                row["handle"],
                row["posts"],
                row["sentiment"],
                source=row["source"],
                author=row["author"],
            ),
            "advocates" if row["standing"] == "advocate" else "detracts",
        )
        for row in chain(*ranked_rows(selection, ("advocate", "detractor"), _PEOPLE))
    ]


def _subjects(selection: Selection) -> list[tuple[NodeRow, _Relation]]:
    found: list[tuple[NodeRow, _Relation]] = []
    for aspect in aspect_rows(selection, "term", _ASPECTS):
        name, tone = aspect["aspect"], 2 * aspect["positive_share"] - 1
        found.append(
            (_node("aspect", name, aspect["posts"], tone, term=name), "praised" if tone > 0 else "criticised")
        )
    return found + [(node, "named with") for node in selection.cached(_entities)]


def neighbourhood(selection: Selection) -> Neighbourhood:
    counts = selection.counts()[selection.brand]
    centre = _node(
        "brand", selection.name, counts.mentions, (counts.positive - counts.negative) / (counts.scored or 1)
    )
    found: Neighbourhood = {"nodes": [centre], "edges": []}
    for node, relation in chain(*in_parallel(lambda part: part(selection), [_people, _subjects])):
        source, target = (node, centre) if "author" in node["filter"] else (centre, node)
        found["nodes"].append(node)
        found["edges"].append(
            {"source": source["id"], "target": target["id"], "relation": relation, "posts": node["posts"]}
        )
    return found
