from msgspec.structs import replace

from goodword.config import Config
from goodword.config.wall import Wall as WallSettings
from goodword.domain.times import DAY_MS
from goodword.exports.rows import EXPORTS
from goodword.web.server import Wall
from tests.analytics.helpers import selected
from tests.store.samples import judging, mention
from tests.web.helpers import request

MENTIONS = [
    judging(1, "rude staff", author="critic", stance="contradiction", complaint=0.9),
    judging(2, "impolite crew", after_ms=DAY_MS, author="critic"),
    judging(3, "great coffee", author="fan", stance="entailment"),
    judging(4, "fast app", after_ms=DAY_MS, author="fan", stance="entailment"),
    mention(5, brand="Globex", stance="neutral"),
]


def test_the_api_gives_the_rows_of_export(store, http):
    store.write(MENTIONS)
    for what in ("brands", "advocates", "detractors", "stances", "labels", "aspects"):
        rows = http.get(f"/api/{what.replace('brands', 'scores')}").json()
        assert rows == list(EXPORTS[what](selected(store))) != [], what


def test_stances_are_split_by_advocacy(store, http):
    store.write(MENTIONS)
    assert [list(row.values())[1:] for row in http.get("/api/stances?brand=Acme").json()] == [
        ["advocates", 2, 1, 0, 0],
        ["others", 1, 0, 0, 1],
    ]


def test_each_figure_opens_onto_its_posts(store, http):
    store.write(MENTIONS)
    for query, ids in {
        "says=rude staff": "21",
        "says=rude staff&limit=1": "2",
        "says=unheard of": "",
        "says=rude staff&polarity=positive": "",
        "aspect=employees": "21",
        "term=employees": "21",
        "category=employees": "",
        "term=service": "",
        "category=Service&label=negative": "21",
        "aspect=service&label=positive": "43",
        "stance=entailment&days=0.5": "4",
    }.items():
        assert [row["id"] for row in http.get(f"/api/mentions?{query}").json()] == list(ids), query
    for query in ("days=0", "days=nan", "stance=odd"):
        assert http.get(f"/api/mentions?{query}").status_code == 422, query


def test_the_graph_is_a_download(store, http):
    store.write(MENTIONS)
    answer = http.get("/api/graph?format=turtle&brand=Globex")
    assert answer.headers["content-type"].startswith("text/turtle")
    assert ("brand:Globex" in answer.text, "brand:Acme" in answer.text) == (True, False)


def test_matches_need_a_catalogue(store, http, tmp_path):
    store.write([replace(MENTIONS[0], time_ms=0)])
    assert http.get("/api/matches").status_code == 404
    (tmp_path / "products.csv").write_text("name\nPremium plan with friendly staff\n")
    with Wall(store, Config(catalogue="products.csv", wall=WallSettings(port=0)), print, print) as wall:
        assert [row["id"] for row in request(wall, "/api/matches").json()] == ["1"]
