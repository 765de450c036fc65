import pytest

from goodword.notify import channel_worker
from goodword.store.sqlite import SqliteStore
from tests.slack_stand_in import SlackStandIn


@pytest.fixture
def quick_workers(monkeypatch):
    """Shorten the workers' waits, and hide any real destination that the developer has set."""
    monkeypatch.setattr(channel_worker, "MIN_INTERVAL_S", 0.005)
    monkeypatch.setattr(channel_worker, "POLL_S", 0.02)
    for variable in ("GOODWORD_SLACK_WEBHOOK", "GOODWORD_WEBHOOK_URL", "GOODWORD_CONFIG"):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def slack(quick_workers, monkeypatch):
    with SlackStandIn(pace_s=channel_worker.MIN_INTERVAL_S) as stand_in:
        monkeypatch.setenv("GOODWORD_SLACK_WEBHOOK", stand_in.url)
        yield stand_in


@pytest.fixture
def outbox_store(tmp_path):
    with SqliteStore(tmp_path) as store:
        yield store
