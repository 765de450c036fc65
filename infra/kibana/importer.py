"""Loads `objects.ndjson` into Kibana."""

import json
import os
import time
from pathlib import Path
from typing import Any

import httpx

from goodword.domain.errors import GoodwordError, UnavailableError
from goodword.domain.retry import backoff

OBJECTS = Path(__file__).with_name("objects.ndjson")
API_KEY = "GOODWORD_KIBANA_API_KEY"
USER = "GOODWORD_KIBANA_USER"
PASSWORD = "GOODWORD_KIBANA_PASSWORD"


def saved_objects(prefix: str) -> list[dict[str, Any]]:
    """With the data views pointed at the indices under `prefix`."""
    objects = [json.loads(line) for line in OBJECTS.read_text(encoding="utf-8").splitlines()]
    for each in objects:
        if each.get("type") == "index-pattern":
            each["attributes"]["title"] = prefix + each["attributes"]["title"].removeprefix("goodword")
    return objects


def import_objects(url: str, prefix: str, wait_seconds: float) -> int:
    """Replaces objects with the same ids, and returns how many were imported."""
    if "@" in url:
        raise GoodwordError(f"keep credentials out of the URL: set {USER} and {PASSWORD}")
    ndjson = "".join(f"{json.dumps(each)}\n" for each in saved_objects(prefix))
    deadline, delays = time.monotonic() + wait_seconds, backoff(longest_s=5)
    try:
        with _client(url) as client:
            while True:
                try:
                    return _import(client, ndjson)
                except UnavailableError as error:
                    if time.monotonic() >= deadline:
                        raise GoodwordError(f"Kibana was not ready in {wait_seconds:g} s: {error}") from error
                    time.sleep(next(delays))
    except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
        raise GoodwordError(f"Kibana's URL should look like http://127.0.0.1:5601, not {url!r}") from error


def _client(url: str) -> httpx.Client:
    api_key, user, password = (os.environ.get(name, "") for name in (API_KEY, USER, PASSWORD))
    client = httpx.Client(base_url=url, headers={"kbn-xsrf": "true"}, timeout=60)
    if api_key := api_key.strip():
        # Or the HTTP library would refuse the header, and quote it.
        if not (api_key.isascii() and api_key.isprintable()):
            raise GoodwordError(f"{API_KEY} should be the key's `encoded` form, on one line")
        client.headers["Authorization"] = f"ApiKey {api_key}"
    elif password:
        client.auth = httpx.BasicAuth(user or "elastic", password)
    return client


def _import(client: httpx.Client, ndjson: str) -> int:
    # This is a 503 until Kibana can store objects.
    _request(client, "GET", "/api/status")
    files = {"file": (OBJECTS.name, ndjson, "application/x-ndjson")}
    answer = _request(client, "POST", "/api/saved_objects/_import?overwrite=true", files=files)
    try:
        result = answer.json()
        # A failed import is a 200 too.
        if result["success"]:
            return int(result["successCount"])
        failures = [f"{each['id']} ({each['error']['type']})" for each in result["errors"]]
    except (ValueError, LookupError, TypeError) as error:
        raise GoodwordError(f"the server at {client.base_url} does not answer as Kibana does") from error
    raise GoodwordError(f"Kibana could not import {', '.join(failures)}")


def _request(client: httpx.Client, method: str, path: str, **options: Any) -> httpx.Response:
    try:
        answer = client.request(method, path, **options)
    except (httpx.NetworkError, httpx.TimeoutException, httpx.RemoteProtocolError, httpx.ProxyError) as error:
        raise UnavailableError(f"can't reach {client.base_url}: {error}") from error
    if answer.status_code in (401, 403):
        raise GoodwordError(f"Kibana refused the credentials: set {API_KEY}, or {USER} and {PASSWORD}")
    if not answer.is_success:
        passing = answer.is_server_error or answer.status_code == 429
        problem = f"{path} answered {answer.status_code}: {' '.join(answer.text.split())[:200]}"
        raise (UnavailableError if passing else GoodwordError)(problem)
    return answer
