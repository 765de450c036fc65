import asyncio
import base64
import logging
import re

import httpx
import pytest
from starlette.responses import Response
from websockets.exceptions import InvalidStatus

from goodword.config.wall import Wall as WallSettings
from goodword.domain.errors import GoodwordError
from goodword.web.access import Guard, Tokens
from tests.web.helpers import listen, receive, request

TOKEN = "made up+token/?>"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def assert_websocket_refused(wall, **options):
    with pytest.raises(InvalidStatus, match="403"), listen(wall, **options):
        pass


def test_only_loopback_is_served_without_a_token(start_wall):
    with pytest.raises(GoodwordError, match="set GOODWORD_TOKEN"):
        start_wall(host="0.0.0.0")


def test_a_token_that_no_header_can_carry_is_refused(start_wall, monkeypatch):
    monkeypatch.setenv("GOODWORD_TOKEN", "clé")
    with pytest.raises(GoodwordError, match="printable ASCII"):
        start_wall()


def test_the_token_guards_all_but_the_page_and_is_never_logged(start_wall, monkeypatch, caplog):
    monkeypatch.setenv("GOODWORD_TOKEN", TOKEN)
    caplog.set_level(logging.DEBUG)
    wall = start_wall()
    (folder,) = set(re.findall(r'"(page/\w+)/', request(wall, "/").text))
    script, kept = f"/{folder}/main.js", "max-age=31536000, immutable"
    for path, caching in (("/", "no-store"), (script, kept), ("/healthz", "no-store")):
        answer = request(wall, path)
        assert (answer.status_code, answer.headers["Cache-Control"]) == (200, caching)
    for path in ("/api/brands", "/api/openapi.json", "/metrics"):
        assert request(wall, path).status_code == 401
        assert request(wall, path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert request(wall, path, headers=BEARER).status_code == 200
    assert request(wall, "/api/alerts/spike", "PATCH", json={"muted": True}).status_code == 401
    for path in (f"/{folder}/%2e%2e/access.py", "/page/outdated/main.js"):
        assert request(wall, path).status_code == 404

    encoded = base64.urlsafe_b64encode(TOKEN.encode()).decode().rstrip("=")
    assert_websocket_refused(wall)
    assert_websocket_refused(wall, subprotocols=["goodword", "bearer.wrong"])
    for way_in in ({"additional_headers": BEARER}, {"subprotocols": ["goodword", f"bearer.{encoded}"]}):
        with listen(wall, **way_in) as websocket:
            assert receive(websocket, "brands")

    logged = " ".join(line.getMessage() for line in caplog.records if line.name != "websockets.client")
    assert TOKEN not in logged
    assert encoded not in logged


def test_with_no_token_nothing_is_served_through_a_proxy(start_wall):
    wall = start_wall(public_url="https://wall.example.com")
    for headers in ({"Host": "wall.example.com"}, {"X-Forwarded-For": "192.0.2.1"}):
        answer = request(wall, "/api/mentions", headers=headers)
        assert (answer.status_code, "GOODWORD_TOKEN" in answer.text) == (403, True)


def test_foreign_hosts_are_refused(start_wall, monkeypatch):
    monkeypatch.setenv("GOODWORD_TOKEN", TOKEN)
    wall = start_wall(public_url="https://Wall.example.com/goodword", allowed_hosts=("monitor",))
    for host, status in {
        "localhost:9000": 200,
        "[::1]:9000": 200,
        "wall.example.com": 200,
        "monitor:8377": 200,
        "other.example.com": 403,
        "localhost.example.com": 403,
        "192.0.2.1": 403,
        "[": 403,
    }.items():
        assert request(wall, "/api/status", headers=BEARER | {"Host": host}).status_code == status, host


def test_a_wall_on_every_interface_answers_to_any_address_but_no_foreign_name():
    guard = Guard(Response(), WallSettings(host="0.0.0.0"), Tokens(TOKEN, None), bound_to="0.0.0.0")
    in_memory = httpx.ASGITransport(guard)
    for host, status in {"192.0.2.1:8377": 200, "other.example.com": 403}.items():
        asked = httpx.Request("GET", "http://localhost/api/status", headers=BEARER | {"Host": host})
        assert asyncio.run(in_memory.handle_async_request(asked)).status_code == status


def test_foreign_origins_are_refused(start_wall):
    wall = start_wall(public_url="https://wall.example.com:443/")
    for origin in (wall.url, "https://wall.example.com"):
        assert request(wall, "/api/status", headers={"Origin": origin}).status_code == 200
        with listen(wall, origin=origin):
            pass
    for origin in ("https://other.example.com", "http://127.0.0.1:1", "null"):
        assert request(wall, "/api/status", headers={"Origin": origin}).status_code == 403
        assert_websocket_refused(wall, origin=origin)


def test_the_page_may_load_nothing_foreign_or_inline(http):
    policy = http.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy


def test_the_read_only_token_reads_and_changes_nothing(start_wall, monkeypatch):
    monkeypatch.setenv("GOODWORD_READ_TOKEN", "for the lobby")
    for full in ("", "for the lobby"):
        monkeypatch.setenv("GOODWORD_TOKEN", full)
        with pytest.raises(GoodwordError, match="limits nobody"):
            start_wall()
    monkeypatch.setenv("GOODWORD_TOKEN", TOKEN)
    wall, lobby = start_wall(), {"Authorization": "Bearer for the lobby"}
    assert request(wall, "/api/access", headers=lobby).json() == {"read_only": True}
    assert request(wall, "/api/access", headers=BEARER).json() == {"read_only": False}
    paths = request(wall, "/api/openapi.json", headers=lobby).json()["paths"]
    changes = [(path, method) for path, methods in paths.items() for method in methods if method != "get"]
    assert [request(wall, path, method, headers=lobby).status_code for path, method in changes] == [403] * 3
    with listen(wall, additional_headers=lobby) as websocket:
        assert receive(websocket, "status")
