"""The dispatcher, from notices in a real store to messages at a local stand-in."""

import base64
import hashlib
import hmac
import logging
import subprocess
import sys
import time
from itertools import islice

import msgspec
import pytest
from prometheus_client import REGISTRY

from goodword.domain.alerts import Notice
from goodword.domain.clock import now_ms
from goodword.domain.commands import Forget, Handle
from goodword.domain.errors import GoodwordError, UnavailableError
from goodword.domain.retry import backoff, retry_after_s
from goodword.domain.times import HOUR_MS
from goodword.notify import channel_worker, dispatcher, outbox
from goodword.notify.dispatcher import Dispatcher
from goodword.pipeline.commands import apply
from goodword.store.sqlite import SqliteStore
from tests.notify.delivery_support import config, deliver, mention, notice, titles
from tests.slack_stand_in import SECRET_PATH, Receiver, Reply, SlackStandIn, text_of
from tests.support import wait_for

pytestmark = pytest.mark.usefixtures("quick_workers")

OPENED = "Warning · Acme: spike in negative posts"
ESCALATED = "Escalated to critical · Acme: spike in negative posts"
RESOLVED = "Resolved · Acme: spike in negative posts"
SLACK = "GOODWORD_SLACK_WEBHOOK"


def incident():
    moment = now_ms()
    return [notice(change, time_ms=moment) for change in ("opened", "escalated", "resolved")]


def source(change, key):
    return Notice(key=key, time_ms=now_ms(), change=change, source="bluesky")


def test_incident_arrives_in_order_and_leaves_the_outbox(outbox_store, slack):
    deliver(outbox_store, incident())
    assert titles(slack) == [OPENED, ESCALATED, RESOLVED]
    assert not slack.violations
    assert not list(outbox_store.scan(Notice))


def test_opening_rewritten_later_still_goes_first(outbox_store, slack):
    deliver(outbox_store, [notice("resolved", time_ms=now_ms() - 5), notice("opened")])
    assert titles(slack) == [OPENED, RESOLVED]


def test_notice_rewritten_after_a_crash_is_not_sent_again(outbox_store, slack):
    deliver(outbox_store, [notice()])
    deliver(outbox_store, [notice()])
    assert titles(slack) == [OPENED]
    assert not list(outbox_store.scan(Notice))


def test_wake_needs_no_poll(outbox_store, slack, monkeypatch):
    monkeypatch.setattr(channel_worker, "POLL_S", 3600)
    with Dispatcher(outbox_store, config()) as running:
        for number in (1, 2):
            outbox_store.write([notice(alert_id=str(number))])
            running.wake()
            wait_for(lambda number=number: len(slack.messages) == number)


def test_slack_gets_one_message_a_second(outbox_store, monkeypatch):
    monkeypatch.setattr(channel_worker, "MIN_INTERVAL_S", 1.0)
    with SlackStandIn() as strict:
        monkeypatch.setenv(SLACK, strict.url)
        deliver(outbox_store, incident())
    assert (len(strict.messages), strict.violations) == (3, [])


def test_retry_after_holds_everything_back(outbox_store, slack):
    slack.script.append(Reply(429, "rate_limited", {"Retry-After": "600"}))
    with Dispatcher(outbox_store, config()) as running:
        outbox_store.write(incident())
        wait_for(lambda: slack.requests)
        running.wake()
    assert len(slack.requests) == 1
    assert len(list(outbox_store.scan(Notice))) == 3


def test_last_attempt_waits_out_a_short_retry_after(outbox_store, slack):
    slack.script.extend([Reply(429, "", {"Retry-After": "0.05"})] * 3)
    deliver(outbox_store, [notice()])
    assert titles(slack) == [OPENED]


@pytest.mark.parametrize(
    ("header", "wait_s"),
    [("7", 7), ("Thu, 01 Jan 1970 00:01:00 GMT", 50), ("1e99", 3600), ("-1", 0), ("nan", 0), ("", 0)],
)
def test_retry_after_is_read(header, wait_s):
    assert retry_after_s(header, now_s=10) == wait_s


def test_temporary_faults_are_retried_in_order_and_counted(outbox_store, slack):
    def counts():
        failed = {"destination": SLACK, "failure": "temporary"}
        return (
            REGISTRY.get_sample_value("goodword_messages_sent_total", {"destination": SLACK}),
            REGISTRY.get_sample_value("goodword_messages_failed_total", failed),
        )

    slack.script.extend([Reply(500), Reply(429), Reply(503, "<html>")])
    with Dispatcher(outbox_store, config()):
        sent, failed = counts()
        outbox_store.write(incident())
        wait_for(lambda: len(slack.messages) == 3)
    assert titles(slack) == [OPENED, ESCALATED, RESOLVED]
    assert counts() == (sent + 3, failed + 3)


@pytest.mark.parametrize(
    "reply", [Reply(400, "invalid_payload"), Reply(404, "no_service"), Reply(410, "channel_is_archived")]
)
def test_permanent_error_is_logged_and_not_retried(outbox_store, slack, caplog, reply):
    slack.script.append(reply)
    deliver(outbox_store, [notice(), notice("resolved"), notice(alert_id="next")])
    assert (len(slack.requests), titles(slack)) == (2, [OPENED])
    assert f"HTTP {reply.status} {reply.text}" in caplog.text


def test_redirect_is_not_followed(outbox_store, slack, caplog):
    with Receiver() as elsewhere:
        slack.script.append(Reply(307, "", {"Location": elsewhere.url}))
        deliver(outbox_store, [notice()])
    assert (len(slack.requests), elsewhere.requests) == (1, [])
    assert "redirect" in caplog.text


def test_outage_is_outlived_across_a_restart(outbox_store, slack, caplog):
    slack.down = True
    deliver(outbox_store, [notice()])
    assert "for the next run to send: 1" in caplog.text
    slack.down = False
    deliver(outbox_store, [])
    assert titles(slack) == [OPENED]


def test_hung_destination_delays_neither_another_nor_the_exit(outbox_store, slack, monkeypatch):
    monkeypatch.setattr(dispatcher, "LAST_ATTEMPT_S", 0.1)
    with SlackStandIn(down=True) as hung:
        hung.answering.clear()
        monkeypatch.setenv("HUNG", hung.url)
        outbox_store.write(incident())
        with Dispatcher(outbox_store, config({"slack_env": "HUNG"}, {"slack_env": SLACK})):
            wait_for(lambda: len(slack.messages) == 3 and hung.requests)
        assert len(hung.requests) == 1
    assert len(list(outbox_store.scan(Notice))) == 3


def test_store_outage_loses_and_repeats_nothing(tmp_path, slack):
    class Flaky(SqliteStore):
        scans_to_fail = receipts_to_fail = 2

        def scan(self, *arguments):
            if self.scans_to_fail:
                self.scans_to_fail -= 1
                raise UnavailableError("down")
            return super().scan(*arguments)

        def write(self, put, delete=()):
            if self.receipts_to_fail and any(isinstance(record, outbox.Receipt) for record in put):
                self.receipts_to_fail -= 1
                raise UnavailableError("down")
            super().write(put, delete)

    with Flaky(tmp_path) as store, Dispatcher(store, config()):
        store.write(incident())
        wait_for(lambda: len(slack.messages) >= 3)
    assert titles(slack) == [OPENED, ESCALATED, RESOLVED]


@pytest.mark.parametrize(
    ("control", "sent"),
    [(Handle("a1", muted=True), [OPENED]), (Handle("a1", acknowledged=True), [OPENED, RESOLVED])],
)
def test_handling_silences(outbox_store, slack, control, sent):
    opened, *later = incident()
    deliver(outbox_store, [opened.alert, opened])
    apply(outbox_store, control)
    deliver(outbox_store, later)
    assert titles(slack) == sent


def test_post_erased_during_an_outage_is_not_quoted(outbox_store, slack):
    posts = [mention("Acme lost my parcel", "pat"), mention("Acme broke my kettle", "sam")]
    slack.down = True
    deliver(outbox_store, [*posts, notice(examples=tuple(post.key for post in posts))])
    apply(outbox_store, Forget("pat"))
    slack.down = False
    deliver(outbox_store, [])
    assert "kettle" in text_of(slack.messages[0])
    assert "parcel" not in text_of(slack.messages[0])


@pytest.mark.parametrize(
    ("route", "about", "sent"),
    [
        ({}, {"kind": "volume_surge"}, False),
        ({"kinds": ["volume_surge"]}, {"kind": "volume_surge"}, True),
        ({"kinds": ["volume_surge"]}, {}, False),
        ({}, {"brand": "Rival"}, False),
        ({"competitors": True}, {"brand": "Rival"}, True),
        ({"brands": ["rival"]}, {"brand": "Rival"}, True),
        ({"brands": ["Rival"]}, {}, False),
        ({}, {"brand": "Named only by a post"}, True),
        ({"min_severity": "critical"}, {}, False),
    ],
)
def test_routes_choose(outbox_store, slack, route, about, sent):
    deliver(outbox_store, [notice(**about), notice("resolved", **about)], {"slack_env": SLACK, **route})
    assert len(slack.messages) == (2 if sent else 0)
    assert [r.outcome for r in outbox_store.scan(outbox.Receipt)] == ["sent" if sent else "skipped"] * 2


def test_critical_route_joins_at_the_escalation(outbox_store, slack):
    deliver(outbox_store, incident(), {"slack_env": SLACK, "min_severity": "critical"})
    assert titles(slack) == [ESCALATED, RESOLVED]


def test_overlapping_routes_send_once(outbox_store, slack):
    deliver(outbox_store, [notice()], {"slack_env": SLACK}, {"slack_env": SLACK, "brands": ["Acme"]})
    assert titles(slack) == [OPENED]


def test_source_is_back_only_for_those_told_that_it_was_down(outbox_store, slack):
    for key, change in enumerate(["resolved", "opened", "resolved", "resolved"]):
        deliver(outbox_store, [source(change, str(key))], {"slack_env": SLACK, "min_severity": "critical"})
    assert titles(slack) == ["Source down: bluesky", "Source back: bluesky"]


def test_new_destination_skips_old_notices(outbox_store, slack):
    deliver(outbox_store, [notice(time_ms=now_ms() - HOUR_MS), notice("resolved"), notice(alert_id="fresh")])
    assert titles(slack) == [OPENED]


def test_returning_destination_gets_its_pending_notices_and_no_flood(outbox_store, slack):
    outbox.subscribe(outbox_store, [SLACK], now_ms() - 9 * HOUR_MS)
    outbox.subscribe(outbox_store, [], now_ms() - 5 * HOUR_MS)
    owed = notice(time_ms=now_ms() - 6 * HOUR_MS)
    while_away = notice(alert_id="a2", kind="reputation_dip", time_ms=now_ms() - 4 * HOUR_MS)
    deliver(outbox_store, [owed, while_away])
    assert titles(slack) == [OPENED]


def test_old_notices_and_receipts_expire(outbox_store, slack, caplog):
    outbox.subscribe(outbox_store, [SLACK], 0)
    stale = notice(time_ms=now_ms() - outbox.NOTICE_TTL_MS - 1)
    deliver(outbox_store, [stale, outbox.Receipt(key="old", time_ms=0, outcome="sent")])
    assert not [*outbox_store.scan(Notice), *outbox_store.scan(outbox.Receipt)]
    assert "gave up on" in caplog.text
    deliver(outbox_store, [notice(alert_id="a2", kind="notable_post", time_ms=stale.time_ms + HOUR_MS)])
    assert titles(slack) == ["Warning · Acme: notable post"]


def test_no_destination_expires_notices_and_imports_no_http_client(tmp_path):
    with SqliteStore(tmp_path) as store:
        store.write([notice(time_ms=0)])
        script = f"""
import pathlib, sys
from goodword.notify.dispatcher import Dispatcher
from goodword.config import Config
from goodword.store.sqlite import SqliteStore
with Dispatcher(SqliteStore(pathlib.Path({str(tmp_path)!r})), Config()) as dispatcher:
    dispatcher.wake()
assert "httpx" not in sys.modules
"""
        subprocess.run([sys.executable, "-c", script], check=True)
        assert not list(store.scan(Notice))


@pytest.mark.parametrize("secret", ["open sesame", "whsec_" + base64.b64encode(b"open sesame").decode()])
def test_webhook_is_signed_and_keeps_its_id(outbox_store, monkeypatch, secret):
    with Receiver() as hook:
        monkeypatch.setenv("GOODWORD_WEBHOOK_URL", hook.url)
        monkeypatch.setenv("GOODWORD_WEBHOOK_SECRET", secret)
        hook.script.append(Reply(500))
        with Dispatcher(outbox_store, config(wall={"public_url": "https://wall.example/"})):
            outbox_store.write([notice()])
            wait_for(lambda: hook.messages)
    (message,) = hook.messages
    assert (message["type"], message["data"]["observed"]) == ("alert.opened", 42)
    assert message["data"]["url"] == "https://wall.example/#/incident/a1"
    assert [headers["webhook-id"] for headers, _ in hook.requests] == [message["id"]] * 2
    for headers, body in hook.requests:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        signature = base64.b64encode(hmac.new(b"open sesame", signed, hashlib.sha256).digest()).decode()
        assert headers["webhook-signature"] == f"v1,{signature}"
        assert int(headers["webhook-timestamp"]) <= time.time()


def test_url_is_never_logged_or_stored(outbox_store, slack, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    slack.script.extend([Reply(404, f"Cannot POST {SECRET_PATH}"), Reply(302, "", {"Location": slack.url})])
    deliver(outbox_store, [notice(alert_id=str(number)) for number in range(3)])
    slack.down = True
    deliver(outbox_store, [notice()])
    token = SECRET_PATH.rpartition("/")[2]
    assert "can't deliver" in caplog.text
    assert token not in caplog.text
    assert not any(token.encode() in file.read_bytes() for file in tmp_path.iterdir())


@pytest.mark.parametrize(
    "url",
    ["", "s3cr3t", "ftp://127.0.0.1/s3cr3t", "https:///s3cr3t", "http://127.0.0.1:s3cr3t/", "http://[s3cr3t"],
)
def test_bad_url_stops_the_start_without_being_shown(outbox_store, monkeypatch, url):
    monkeypatch.setenv("ON_CALL", url)
    with pytest.raises(GoodwordError, match="ON_CALL") as raised:
        Dispatcher(outbox_store, config({"slack_env": "ON_CALL"}))
    assert "s3cr3t" not in str(raised.value)
    assert raised.value.__context__ is None


@pytest.mark.parametrize("secret", ["", "whsec_", "whsec_not base64!"])
def test_webhook_needs_a_usable_secret(outbox_store, slack, monkeypatch, secret):
    monkeypatch.setenv("GOODWORD_WEBHOOK_URL", slack.url)
    monkeypatch.setenv("GOODWORD_WEBHOOK_SECRET", secret)
    with pytest.raises(GoodwordError, match="GOODWORD_WEBHOOK_SECRET"):
        Dispatcher(outbox_store, config())


def test_unknown_brand_stops_the_start(outbox_store, slack):
    with pytest.raises(GoodwordError, match="unknown brand 'Acne'"):
        Dispatcher(outbox_store, config({"slack_env": SLACK, "brands": ["Acne"]}))


@pytest.mark.parametrize(
    "delivery",
    [
        {"routes": [{}]},
        {"routes": [{"webhook_env": "HOOK"}]},
        {"routes": [{"slack_env": "A", "webhook_env": "B", "secret_env": "C"}]},
        {"routes": [{"slack_env": "https://hooks.example/s3cr3t"}]},
        {"routes": [{"slack_env": "A", "kinds": ["spike"]}]},
        {"digest_at": "25:00"},
        {"time_zone": "Mars/Olympus"},
        {"time_zone": ""},
    ],
)
def test_bad_settings_are_refused(delivery):
    with pytest.raises(msgspec.ValidationError) as raised:
        config(delivery=delivery)
    assert "s3cr3t" not in str(raised.value)


def test_backoff_doubles_up_to_its_limit_with_jitter():
    delays = list(islice(backoff(1, 8), 2000))
    assert all(most / 2 <= delay <= most for delay, most in zip(delays, [1, 2, 4] + [8] * 1997, strict=True))
    assert len(set(delays)) > 1000
