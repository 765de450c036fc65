"""Delivery through the real command."""

import os
import re
import subprocess
import time
from contextlib import contextmanager

import pytest

from goodword.domain.clock import now_ms
from goodword.notify.outbox import waiting
from goodword.store.sqlite import SqliteStore
from tests.notify.delivery_support import titles
from tests.slack_stand_in import Receiver, Reply, SlackStandIn, text_of
from tests.support import GOODWORD, export, free_port, goodword, posts_with_crisis, wait_for, write_posts

OUTAGE_S = float(os.environ.get("GOODWORD_TEST_OUTAGE_SECONDS", 0))

pytestmark = pytest.mark.usefixtures("quick_workers")


@contextmanager
def killed_afterwards(*arguments, cwd):
    with subprocess.Popen([GOODWORD, *map(str, arguments)], cwd=cwd) as process:
        try:
            yield
        finally:
            process.kill()


@pytest.mark.timeout(300 + OUTAGE_S)
@pytest.mark.slow
def test_alert_arrives_once_despite_an_outage_and_a_kill(tmp_path, monkeypatch):
    posts = write_posts(tmp_path / "posts.jsonl", posts_with_crisis())
    watch = ("watch", posts, "--brand=Acme", "--page-on-replay", "--port", free_port())
    with SlackStandIn(down=True) as slack:
        monkeypatch.setenv("GOODWORD_SLACK_WEBHOOK", slack.url)
        with killed_afterwards(*watch, cwd=tmp_path):
            wait_for(lambda: slack.requests)
            time.sleep(OUTAGE_S / 2)
        attempts = len(slack.requests)
        with killed_afterwards(*watch, cwd=tmp_path):
            wait_for(lambda: len(slack.requests) > attempts)
            time.sleep(OUTAGE_S / 2)
            slack.down = False
            wait_for(lambda: slack.messages)
            # A kill between Slack's answer and the receipt would rightly send the message again.
            with SqliteStore(tmp_path / "goodword-data") as store:
                wait_for(lambda: not waiting(store, "GOODWORD_SLACK_WEBHOOK", now_ms()))
        goodword(*watch, "--once", cwd=tmp_path)

    alerts = export("alerts", "--data", tmp_path / "goodword-data")
    (spike,) = [alert for alert in alerts if alert["kind"] == "negative_spike"]
    about_it = [message for message in slack.messages if spike["id"] in text_of(message)]
    assert about_it[0]["text"].startswith(("Warning", "Critical"))
    assert "lost parcel" in text_of(about_it[0])
    assert len(set(titles(slack))) == len(slack.messages)


def test_the_link_has_the_port_that_was_picked(tmp_path, slack, monkeypatch):
    monkeypatch.setenv("GOODWORD_SLACK_WEBHOOK", slack.url)
    posts = write_posts(tmp_path / "posts.jsonl", posts_with_crisis())
    run = goodword("watch", posts, "--brand=Acme", "--page-on-replay", "--port=0", "--once", cwd=tmp_path)
    wall = re.search(r"The wall is at (\S+)", run.stderr)[1]
    assert f"{wall}/#/incident/" in text_of(slack.messages[0])


def test_command_sends_a_marked_test_to_each_destination(tmp_path, slack, monkeypatch):
    with Receiver() as hook:
        monkeypatch.setenv("GOODWORD_WEBHOOK_URL", hook.url)
        monkeypatch.setenv("GOODWORD_WEBHOOK_SECRET", "open sesame")
        result = goodword("test-alert", cwd=tmp_path)
        assert result.stdout == "GOODWORD_SLACK_WEBHOOK: sent\nGOODWORD_WEBHOOK_URL: sent\n"
        assert titles(slack) == ["Test from Goodword: nothing is wrong"]

        slack.script.append(Reply(404, "no_service"))
        result = goodword("test-alert", check=False, cwd=tmp_path)
    assert result.returncode != 0
    assert (
        result.stdout == "GOODWORD_SLACK_WEBHOOK: failed: HTTP 404 no_service\nGOODWORD_WEBHOOK_URL: sent\n"
    )
    assert [message["type"] for message in hook.messages] == ["test", "test"]
    assert slack.url not in result.stderr
    assert not list(tmp_path.iterdir())


def test_command_fails_with_no_destination(tmp_path):
    result = goodword("test-alert", check=False, cwd=tmp_path)
    assert result.returncode != 0
    assert "set GOODWORD_SLACK_WEBHOOK" in result.stderr
