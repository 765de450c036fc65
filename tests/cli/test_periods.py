"""Live periods end now, and a replay's at its newest post."""

from pathlib import Path

import pytest

from goodword.domain.clock import now_ms
from goodword.domain.times import DAY_MS, HOUR_MS, iso
from tests.cli.watching import watching
from tests.sources.stand_ins import Rss
from tests.support import export, goodword, wait_for, write_posts

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def archive(days_old=4):
    newest_ms = now_ms() - days_old * DAY_MS
    rows = [
        {"id": str(n), "text": f"Acme {n}", "created_at": iso(newest_ms - n * HOUR_MS)} for n in range(12)
    ]
    return write_posts(Path("archive.jsonl"), rows)


def last_day(api):
    """The posts in the wall's last day, with which the export must agree."""
    (brand,) = api.get("/brands").json()
    assert len(api.get("/mentions", params={"days": 1}).json()) == brand["last_day"]["mentions"]
    assert len(export("mentions", "--days=1")) == brand["last_day"]["mentions"]
    return brand["last_day"]["mentions"]


def states(api):
    return {source["state"] for source in api.get("/status").json()["sources"] if not source["replay"]}


def test_a_replays_periods_end_at_its_newest_post():
    with watching(archive()) as api:
        wait_for(lambda: "Still serving" in Path("log").read_text())
        assert last_day(api) == 12
    assert len(export("mentions", "--days=1")) == 12


def test_old_posts_on_standard_input_are_a_replay():
    goodword("watch", "-", "--brand=Acme", "--once", input=archive().read_text())
    assert len(export("mentions", "--days=1")) == 12


def test_a_wall_with_no_source_is_live():
    goodword("watch", archive(), "--brand=Acme", "--once")
    with watching() as api:
        assert last_day(api) == 0
        api.post("/posts", json={"text": "Acme today"})
        assert last_day(api) == 1


def test_a_wall_with_no_source_shows_an_old_archive_until_a_post_comes():
    goodword("watch", archive(days_old=400), "--brand=Acme", "--once")
    with watching() as api:
        assert last_day(api) == 12
        api.post("/posts", json={"text": "Acme today"})
        assert last_day(api) == 1


def test_a_quiet_live_source_has_no_posts_in_its_last_day():
    with Rss() as rss, watching(archive(), f"rss:{rss.url}") as api:
        wait_for(lambda: states(api) == {"reading"})
        assert (last_day(api), len(export("mentions"))) == (0, 12)
    assert export("mentions", "--days=1") == []


def test_a_feed_that_is_read_once_is_live_too():
    with Rss() as rss:
        goodword("watch", archive(), f"rss:{rss.url}", "--brand=Acme", "--once")
    assert (len(export("mentions", "--days=1")), len(export("mentions", "--days=5"))) == (0, 12)
