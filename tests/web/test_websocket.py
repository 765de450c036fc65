import json
import threading

import pytest
from websockets.exceptions import ConnectionClosed

from goodword.analytics.mentions import mention_row
from goodword.domain.sources import SourceHealth
from goodword.store.brands import BrandDirectory
from goodword.web import hub
from goodword.web.client import MAX_WAITING_ALERTS, MAX_WAITING_MENTIONS, Client, Posts
from tests.support import START_MS, made_up_mention
from tests.web.helpers import PATIENCE_S, listen, made_up_alert, receive, store_and_publish, take_store_down


def test_each_client_gets_snapshots_and_then_news(store, wall):
    with listen(wall) as first, listen(wall) as second:
        for websocket in (first, second):
            assert receive(websocket, "brands")[0]["mentions"] == 0
            assert receive(websocket, "status")["newest_post_at"] is None
        store_and_publish(store, wall, mention := made_up_mention(1))
        assert (
            receive(first, "mentions")
            == receive(second, "mentions")
            == [mention_row(BrandDirectory(store), mention)]
        )


def test_only_the_snapshot_that_changed_is_pushed(store, wall):
    with listen(wall) as websocket:
        receive(websocket, "status")
        store_and_publish(store, wall, SourceHealth(key="x", time_ms=START_MS, state="down", replay=True))
        message = json.loads(websocket.recv(PATIENCE_S))
        assert message["type"] == "status"
        assert message["status"]["sources"][0]["state"] == "down"


def test_an_alert_is_pushed_again_when_it_is_acknowledged(store, wall, http):
    with listen(wall) as websocket:
        store_and_publish(store, wall, made_up_alert())
        assert receive(websocket, "alert") == http.get("/api/alerts/spike").json()
        http.patch("/api/alerts/spike", json={"acknowledged": True})
        assert receive(websocket, "alert")["acknowledged"]


def test_an_alert_published_late_is_sent_as_it_now_stands(store, wall):
    store.write([made_up_alert(state="resolved")])
    with listen(wall) as websocket:
        wall.publish([made_up_alert(state="open")])
        assert receive(websocket, "alert")["state"] == "resolved"


def test_a_stalled_client_holds_up_nobody_and_still_gets_the_alert(store, wall):
    with listen(wall, max_queue=1) as stalled, listen(wall) as healthy:
        # More than the sockets' buffers can hold.
        for number in range(40):
            wall.publish([made_up_mention(number, text="x" * 500_000)])
        assert [receive(healthy, "mentions")[0]["id"] for _ in range(40)] == [str(n) for n in range(40)]
        store_and_publish(store, wall, made_up_alert())
        assert receive(healthy, "alert")["id"] == receive(stalled, "alert")["id"] == "spike"
        # The closing handshake would wait behind what is unread.
        stalled.close_timeout = 0


def test_a_store_that_hangs_holds_up_no_mention_or_health_check(store, wall, http, monkeypatch):
    entered, released = threading.Event(), threading.Event()
    monkeypatch.setattr(store, "mentions", lambda *_, **__: (entered.set(), released.wait(), iter(()))[-1])
    try:
        with listen(wall) as websocket:
            assert entered.wait(PATIENCE_S)
            wall.publish([made_up_mention(1)])
            assert receive(websocket, "mentions")[0]["id"] == "1"
            assert http.get("/healthz").status_code == 200
    finally:
        released.set()


def assert_told_to_catch_up(websocket):
    with pytest.raises(ConnectionClosed) as closed:
        receive(websocket, "alert")
    assert closed.value.rcvd.code == 1013


def test_clients_are_closed_when_the_store_cannot_give_an_alert(store, wall):
    with listen(wall) as websocket, pytest.MonkeyPatch.context() as patch:
        receive(websocket, "status")
        take_store_down(patch, store)
        wall.publish([made_up_alert()])
        assert_told_to_catch_up(websocket)
    with listen(wall) as websocket:
        store_and_publish(store, wall, made_up_alert())
        assert receive(websocket, "alert")["id"] == "spike"


def test_clients_are_closed_when_alerts_overflow(wall):
    with listen(wall) as websocket:
        wall.publish([made_up_alert(str(n)) for n in range(2 * MAX_WAITING_ALERTS)])
        assert_told_to_catch_up(websocket)


def test_a_full_buffer_keeps_the_newest_and_sends_alerts_first():
    client = Client()
    client.offer_posts([Posts(str(n), 1, may_skip=True) for n in range(MAX_WAITING_MENTIONS + 5)])
    client.offer_snapshot("brands", "old brands")
    client.offer_snapshot("brands", "new brands")
    client.offer_alerts(["alert"])
    waiting = list(iter(client._most_urgent, None))
    assert waiting[:3] == ["alert", "new brands", "5"]
    assert len(waiting) == 2 + MAX_WAITING_MENTIONS


def test_a_client_too_slow_for_a_removal_is_closed_and_not_left_showing_the_post():
    client = Client()
    client.offer_posts([Posts("removed", 1, may_skip=False)])
    client.offer_posts([Posts("mentions", MAX_WAITING_MENTIONS - 1, may_skip=True)])
    assert not client._dropped.is_set()
    client.offer_posts([Posts("mentions", 1, may_skip=True)])
    assert client._dropped.is_set()


def test_a_quiet_connection_gets_heartbeats(start_wall, monkeypatch):
    monkeypatch.setattr(hub, "_HEARTBEAT_SECONDS", 0.01)
    with listen(start_wall()) as websocket:
        assert receive(websocket, "heartbeat") != receive(websocket, "heartbeat")
