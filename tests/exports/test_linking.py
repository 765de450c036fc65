"""`goodword link`, against a local stand-in for both services. Their entities here are made up."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from goodword.exports.graph.wordnet import noun_synonyms
from goodword.store.sqlite import SqliteStore
from tests.store.samples import judging
from tests.support import goodword, json_lines

KEY = "only-for-this-test"
WORDNET = Path("/usr/share/wordnet")
ITEMS = {
    "Acme": [("Q1", "Acme", "village"), ("Q2", "ACME", "kettle maker"), ("Q3", "Acme Two", "company")],
    "Turbo": [("Q4", "Turbo", "car model"), ("Q5", "Turbo", "product by Acme")],
    "Delta": [("Q6", "Delta", "airline"), ("Q7", "Delta", "tap manufacturer"), ("Q8", "Delta", None)],
}
SETTINGS = '[brands.Acme]\nproducts = ["Turbo"]\n[brands.Delta]\nambiguous = true\n'


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        asked = dict(parse_qsl(urlsplit(self.path).query))
        self.server.asked.append(asked)
        status, body = self.server.faults.pop(0) if self.server.faults else self.answer(asked)
        self.send_response(status)
        self.send_header("Retry-After", "0.01")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def answer(self, asked):
        if self.path.startswith("/google"):
            if asked["key"] != KEY:
                return 400, {"error": {"message": f"API key {asked['key']} not valid"}}
            result = {"@id": "kg:/m/0acme", "name": "Acme", "@type": ["Thing", "Corporation"]}
            return 200, {"itemListElement": [{"resultScore": 812.5, "result": result}]}
        if not self.headers["User-Agent"].startswith("goodword/") or asked["action"] != "wbsearchentities":
            return 403, {}
        items = [
            {"id": id_, "match": {"type": "label", "language": asked["language"], "text": text}}
            | ({"description": description} if description else {})
            for id_, text, description in ITEMS[asked["search"]]
        ]
        return 200, {"search": items, "success": 1}

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch, tmp_path):
    with SqliteStore(tmp_path / "goodword-data") as store:
        store.write([judging(1, "slow elevator")])
    Path("goodword.toml").write_text(SETTINGS)
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        server.asked, server.faults = [], []
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in ("wikidata", "google"):
            monkeypatch.setenv(
                f"GOODWORD_{name.upper()}_URL", f"http://127.0.0.1:{server.server_port}/{name}"
            )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def links(*options):
    rows = json_lines(goodword("link", *options).stdout)
    return {
        row["name"]: (row["same_as"] or "").rpartition("/")[2] for row in rows if row["service"] == "wikidata"
    }


def values(query):
    return [row["x"] for row in json_lines(goodword("query", f"SELECT ?x {{ {query} }} ORDER BY ?x").stdout)]


def test_only_a_sure_match_is_linked_and_answers_are_cached(service):
    service.faults += [(429, {}), (503, {})]
    assert links() == {"Acme": "Q2", "Turbo": "Q5", "Delta": ""}
    Path("goodword.toml").write_text(SETTINGS + 'context = ["airline"]')
    assert links()["Delta"] == "Q6"
    assert len(service.asked) == 5
    links("--refresh")
    assert len(service.asked) == 8


def test_links_reach_the_graph_unless_the_settings_have_their_own(service, monkeypatch):
    monkeypatch.setenv("GOODWORD_GOOGLE_KEY", KEY)
    goodword("link")
    acme = "[ a schema:Brand ; owl:sameAs ?x ]"
    assert values(acme) == ["http://g.co/kg/m/0acme", "http://www.wikidata.org/entity/Q2"]
    Path("goodword.toml").write_text('[brands.Acme]\nsame_as = ["https://acme.example/id"]')
    assert values(acme) == ["https://acme.example/id"]


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([(200, {"error": {"code": "badvalue"}})], "badvalue"),
        ([(200, [])], "not in its documented form"),
        ([(503, {})] * 5, "Wikidata answered 503"),
        ([], "Google answered 400"),
    ],
)
def test_a_failure_is_one_line_without_the_key(service, monkeypatch, faults, message):
    monkeypatch.setenv("GOODWORD_GOOGLE_KEY", "a-wrong-key")
    service.faults += faults
    run = goodword("link", check=False)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert message in run.stderr
    assert "a-wrong-key" not in run.stderr


def test_wordnet_expands_aspects(service):
    if not WORDNET.exists():
        pytest.skip("Debian's wordnet-base is not installed")
    assert noun_synonyms(WORDNET, {"car", "qqq"}) == {"car": ("auto", "automobile", "machine", "motorcar")}
    goodword("link", "--wordnet", WORDNET)
    assert values("[ a schema:DefinedTerm ; schema:alternateName ?x ]") == ["lift"]
