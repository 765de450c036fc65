"""The importer, against a stand-in that answers as Kibana's documentation says it does."""

import json
import sys
from base64 import b64encode
from collections.abc import Iterator
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from goodword.domain.errors import GoodwordError
from infra.kibana.__main__ import main
from infra.kibana.importer import API_KEY, PASSWORD, USER, import_objects, saved_objects


class Kibana(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.starting_for = 0
        self.authorization: str | None = None
        self.outcome: object = None
        self.objects: list[dict] = []


class Handler(BaseHTTPRequestHandler):
    server: Kibana

    def do_GET(self) -> None:
        self.server.starting_for -= 1
        self._answer(503 if self.server.starting_for >= 0 else 200, {})

    def do_POST(self) -> None:
        kibana, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Authorization"] != kibana.authorization:
            return self._answer(401, {})
        form = message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + body)
        (file,) = form.get_payload()
        assert kibana.starting_for < 0
        assert self.path.removeprefix("/s/brands") == "/api/saved_objects/_import?overwrite=true"
        assert self.headers["kbn-xsrf"]
        assert file.get_param("name", header="Content-Disposition") == "file"
        assert file.get_filename().endswith(".ndjson")
        kibana.objects = [json.loads(line) for line in file.get_payload().splitlines()]
        return self._answer(200, kibana.outcome or {"success": True, "successCount": len(kibana.objects)})

    def _answer(self, status: int, body: object) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture
def kibana() -> Iterator[Kibana]:
    with Kibana() as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_the_command_waits_then_imports_under_the_prefix(
    kibana: Kibana, monkeypatch: pytest.MonkeyPatch
) -> None:
    kibana.starting_for = 1
    monkeypatch.setenv("GOODWORD_ELASTICSEARCH_PREFIX", "team")
    monkeypatch.setattr(sys, "argv", ["kibana", f"{kibana.url}/s/brands"])
    main()
    views = {each["attributes"]["title"] for each in kibana.objects if each["type"] == "index-pattern"}
    assert views == {"team-mentions", "team-alerts", "team-scores", "team-advocates"}


@pytest.mark.parametrize(
    ("environment", "header"),
    [
        ({API_KEY: "a2V5\n"}, "ApiKey a2V5"),
        ({USER: "kim", PASSWORD: "pass"}, f"Basic {b64encode(b'kim:pass').decode()}"),
        ({PASSWORD: "pass"}, f"Basic {b64encode(b'elastic:pass').decode()}"),
    ],
)
def test_credentials_come_from_the_environment(
    kibana: Kibana, monkeypatch: pytest.MonkeyPatch, environment: dict[str, str], header: str
) -> None:
    kibana.authorization = header
    with pytest.raises(GoodwordError, match="refused the credentials"):
        import_objects(kibana.url, "goodword", 60)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert import_objects(kibana.url, "goodword", 60) == len(saved_objects("goodword"))


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        ({"success": False, "errors": [{"id": "x", "error": {"type": "unknown"}}]}, r"import x \(unknown\)"),
        ("a sign-in page", "does not answer as Kibana does"),
    ],
)
def test_a_200_can_be_a_failure(kibana: Kibana, outcome: object, message: str) -> None:
    kibana.outcome = outcome
    with pytest.raises(GoodwordError, match=message):
        import_objects(kibana.url, "goodword", 60)


def test_waiting_ends(kibana: Kibana, monkeypatch: pytest.MonkeyPatch) -> None:
    kibana.starting_for = 99
    monkeypatch.setattr(sys, "argv", ["kibana", kibana.url, "--wait", "0"])
    with pytest.raises(SystemExit, match="not ready in 0 s: /api/status answered 503"):
        main()


def test_a_url_needs_a_scheme_and_no_password(kibana: Kibana) -> None:
    with pytest.raises(GoodwordError, match="should look like"):
        import_objects(kibana.url.removeprefix("http://"), "goodword", 60)
    with pytest.raises(GoodwordError, match="keep credentials out"):
        import_objects(kibana.url.replace("//", "//kim:pass@"), "goodword", 60)


def test_every_reference_resolves() -> None:
    objects = saved_objects("goodword")
    known = {(each["type"], each["id"]) for each in objects}
    assert len(known) == len(objects)
    assert {(to["type"], to["id"]) for each in objects for to in each["references"]} <= known
    (dashboard,) = (each for each in objects if each["type"] == "dashboard")
    panels = json.loads(dashboard["attributes"]["panelsJSON"])
    assert [(panel["type"], f"{panel['panelIndex']}:{panel['panelRefName']}") for panel in panels] == [
        (to["type"], to["name"]) for to in dashboard["references"]
    ]
