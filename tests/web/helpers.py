import json

import httpx
from msgspec import structs
from websockets.sync.client import connect

from goodword.domain.alerts import Alert, Explanation
from goodword.domain.errors import UnavailableError
from tests.support import START_MS

PATIENCE_S = 90
# Shared, since httpx otherwise loads every root certificate for each client.
HTTP_OPTIONS = {"verify": httpx.create_ssl_context(), "trust_env": False, "timeout": PATIENCE_S}


def made_up_alert(key="spike", **changes):
    alert = Alert(
        key=key,
        time_ms=START_MS,
        brand="Acme",
        kind="negative_spike",
        state="open",
        severity="critical",
        since_ms=START_MS,
        updated_ms=START_MS,
        observed=42,
        expected=7.1,
        explanation=Explanation(authors=40, phrases=("lost parcel",)),
    )
    return structs.replace(alert, **changes)


def store_and_publish(store, wall, *records):
    store.write(records)
    wall.publish(records)


def take_store_down(patch, store):
    def fail(*_, **__):
        raise UnavailableError("the store is down")

    for name in ("get", "scan", "mentions", "brands", "aggregate", "columns", "count"):
        patch.setattr(store, name, fail)


def request(wall, path, method="GET", **options):
    return httpx.request(method, wall.url + path, **HTTP_OPTIONS, **options)


def listen(wall, **options):
    return connect(wall.url.replace("http", "ws") + "/ws", proxy=None, open_timeout=PATIENCE_S, **options)


def receive(websocket, kind):
    """The payload of the next message of a kind."""
    while (message := json.loads(websocket.recv(PATIENCE_S)))["type"] != kind:
        pass
    return message[kind]
