import io

import networkx
import pytest
from msgspec.structs import replace
from pyoxigraph import RdfFormat, parse

from goodword.config import Config
from goodword.config.brands import Brand
from goodword.domain.commands import Forget
from goodword.domain.errors import GoodwordError
from goodword.domain.mentions import Entity, Relation
from goodword.domain.posts import Post, Premise
from goodword.domain.times import DAY_MS
from goodword.exports.graph.formats import write_graph
from goodword.exports.graph.sparql import query_rows
from goodword.exports.graph.triples import graph_triples
from goodword.pipeline.commands import apply
from tests.analytics.helpers import selected
from tests.store.samples import START_MS, judging, mention

CONFIG = Config(brands={"Acme": Brand(terms=("@acme",), products=("Turbo Kettle",))})
ODD = '"> . <a> <b> <c> . """\\ \x00 ]]> <&'


def by(each, **fields):
    return replace(each, post=replace(each.post, **fields))


def naming(*texts, kind="organization"):
    return tuple(Entity(text, kind, 0, 0) for text in texts)


@pytest.fixture
def triples(store):
    own = Post(key="test:own", id="own", text="Our kettle is fast", time_ms=START_MS, author="acme")
    store.write(
        [
            Premise(key=own.key, time_ms=START_MS, brand="Acme", post=own),
            by(
                mention(1, author="Pat", followers=80, stance="entailment"),
                reply_to="own",
                author_name="Pat Example",
            ),
            mention(
                2,
                DAY_MS,
                author="@pat",
                recommends=0.9,
                names=("#TurboKettle",),
                entities=naming("#TurboKettle", kind="product"),
            ),
            judging(3, "rude staff", author="Sam", complaint=0.9, entities=naming("@PAT", "Acme", "Initech")),
            mention(4, author=ODD, text=ODD, label=None, entities=naming(ODD, "#INITECH")),
        ]
    )
    return lambda: graph_triples(CONFIG, selected(store))


@pytest.mark.parametrize(
    ("pattern", "answers"),
    [
        ("[ gw:advocates/schema:name 'Acme' ; schema:name ?x ]", ["Pat Example"]),
        ("[ schema:name 'Pat Example' ; gw:followers ?x ]", [80]),
        ("[ gw:recommends [ schema:brand/schema:name 'Acme' ; schema:name ?x ] ]", ["Turbo Kettle"]),
        ("[ gw:complainsAbout/schema:name 'Acme' ; schema:author/schema:alternateName ?x ]", ["Sam"]),
        ("[ gw:criticises [ a schema:DefinedTerm ; schema:name ?x ] ]", ["staff"]),
        ("[ gw:stance 'entailment' ; gw:repliesTo [ schema:author/schema:name ?x ] ]", ["Acme"]),
        ("[ schema:identifier '3' ; schema:mentions/schema:name ?x ]", ["#INITECH", "Acme", "Pat Example"]),
        ("[ a schema:Rating ; schema:ratingValue ?x ]", [37, 50, 74]),
    ],
)
def test_queries(triples, pattern, answers):
    assert [row["x"] for row in query_rows(triples(), f"SELECT ?x {{ {pattern} }} ORDER BY ?x")] == answers


def test_a_relation_joins_its_entities_once(store):
    relations = (Relation("Acme", "makes", "#TurboKettle"), Relation("Acme", "sells in", "Peru"))
    store.write([mention(number, relations=relations) for number in (1, 2)])
    triples = list(graph_triples(CONFIG, selected(store)))
    assert sum(":relation:" in triple.predicate.value for triple in triples) == 2
    query = "SELECT ?x { [ a schema:Brand ; <urn:goodword:relation:makes>/schema:name ?x ] }"
    assert list(query_rows(triples, query)) == [{"x": "Turbo Kettle"}]


def test_other_kinds_of_query(triples):
    assert list(query_rows(triples(), "ASK { [] a schema:Place }")) == [{"answer": False}]
    assert (
        next(query_rows(triples(), "CONSTRUCT WHERE { ?s gw:advocates ?o }"))["object"]
        == "urn:goodword:brand:Acme"
    )
    assert list(query_rows(triples(), "SELECT ?x {}")) == [{"x": None}]
    for wrong in ("SELECT oops", "DELETE WHERE { ?s ?p ?o }"):
        with pytest.raises(GoodwordError, match="can't run the query"):
            list(query_rows(triples(), wrong))


def written(triples, form):
    write_graph(triples, form, output := io.BytesIO())
    return output.getvalue()


@pytest.mark.parametrize(("form", "syntax"), [("turtle", RdfFormat.TURTLE), ("jsonld", RdfFormat.JSON_LD)])
def test_rdf_reads_back_whole(triples, form, syntax):
    assert {quad.triple for quad in parse(written(triples(), form), syntax)} == set(triples())


def test_graphml_reads_back_with_attributes_and_edges(triples):
    graph = networkx.read_graphml(io.BytesIO(written(triples(), "graphml")), force_multigraph=True)
    pat = "urn:goodword:customer:pat"
    assert graph.nodes[pat] == {
        "type": "Person",
        "alternateName": "@pat",
        "name": "Pat Example",
        "followers": 80,
    }
    assert list(graph.edges(pat, data="label")) == [(pat, "urn:goodword:brand:Acme", "advocates")]
    assert graph.nodes["urn:goodword:post:test%3A4"]["text"] == ODD.replace("\x00", "\ufffd")


def test_a_forgotten_author_leaves_the_graph(store, triples):
    assert b"sam" in written(triples(), "turtle").lower()
    apply(store, Forget("sam"))
    assert b"sam" not in written(triples(), "turtle").lower()


def test_one_name_on_two_networks_is_two_customers(store):
    on_x = by(mention(1), network="x")
    naming_pat = by(mention(3, author="Sam", entities=naming("@Pat")), network="x")
    store.write([on_x, by(mention(2), network="reddit"), naming_pat, mention(4)])

    def found(pattern):
        rows = query_rows(graph_triples(CONFIG, selected(store)), f"SELECT ?x {{ {pattern} }} ORDER BY ?x")
        return [row["x"].removeprefix("urn:goodword:customer:") for row in rows]

    assert found("?x a schema:Person") == ["pat", "reddit%3Apat", "x%3Apat", "x%3Asam"]
    assert found("[] schema:mentions ?x . ?x a schema:Person") == ["x%3Apat"]
