"""Mastodon statuses from several servers, whose ids overlap."""

import json

import pytest

from goodword.cli.monitor import Monitor
from goodword.config import checked_config
from goodword.sources.batch import Batch
from goodword.sources.files.reader import ReadOptions, parse_lines
from tests.sources.stand_ins import mastodon_event, status


def seen(number, server, name):
    account = {"id": "1", "acct": "pat", "url": f"https://{server}/@pat"}
    return status(number, f"Acme {name}", uri=f"https://{server}/statuses/{name}", account=account)


@pytest.fixture
def stored_after(store, model):
    monitor = Monitor(store, model, checked_config({"brands": {"Acme": {}}}), lambda _: None)

    def take(*events):
        for event in events:
            monitor.take(Batch(list(parse_lines([json.dumps(event)], "made up", ReadOptions()))))
        return sorted((each.post.text, each.post.author) for each in store.mentions())

    return take


def test_one_id_on_two_servers_is_two_posts_and_one_post_under_two_ids_is_one(stored_after):
    assert stored_after(seen(1, "a.example", "x"), seen(1, "b.example", "y"), seen(2, "a.example", "x")) == [
        ("Acme x", "pat@a.example"),
        ("Acme y", "pat@b.example"),
    ]


@pytest.mark.parametrize("order", [1, -1], ids=["after", "before"])
def test_a_deletion_finds_its_post_by_the_servers_id(stored_after, order):
    events = [seen(1, "a.example", "x"), mastodon_event("1", "delete")][::order]
    assert stored_after(*events, seen(2, "a.example", "y"), seen(3, "a.example", "x")) == [
        ("Acme y", "pat@a.example")
    ]
