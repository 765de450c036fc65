"""`goodword watch` on several live sources at once."""

from pathlib import Path

import pytest

from tests.cli.watching import watching
from tests.sources.stand_ins import Bluesky, Rss, jetstream_event, jetstream_post
from tests.support import export, goodword, wait_for, write_posts


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def texts(api):
    return sorted(row["text"] for row in api.get("/mentions").json())


@pytest.mark.slow
def test_one_failing_source_stops_no_other_and_a_restart_counts_each_post_once():
    first, second, third = (jetstream_post(name, f"Acme {name}") for name in "abc")
    edit = jetstream_event("a", "update", {"text": "Acme a, edited"})
    with Bluesky() as bluesky, Rss() as rss:
        Path("goodword.toml").write_text(bluesky.settings())
        rss.faults += [(503, {"Retry-After": "600"}, "")] * 2
        bluesky.scripts = [
            [first, second],
            [second, edit, jetstream_event("b", "delete"), first, second, third],
        ]
        with watching("bluesky", f"rss:{rss.url}") as api:
            wait_for(lambda: texts(api) == ["Acme a", "Acme b"])
            wait_for(
                lambda: (
                    {(each["state"], each["reason"]) for each in api.get("/status").json()["sources"]}
                    == {("reading", None), ("down", "the server answered 503")}
                )
            )
            # It is answered only after the batch before it, cursor and all.
            api.post("/posts", json={"text": "Nothing"})
        with watching("bluesky", f"rss:{rss.url}") as api:
            wait_for(lambda: "Acme c" in texts(api))
            assert texts(api) == ["Acme a, edited", "Acme c"]
            assert api.get("/brands").json()[0]["mentions"] == 2
            assert "Acme b" not in api.get("/graph").text
    assert "cursor=" in bluesky.connections[1]


def test_a_feed_can_be_read_once():
    with Rss() as rss:
        rss.items = ["<title>Acme recalls kettles</title>", "<title>Other news</title>"]
        command = ("watch", f"rss:{rss.url}", "--brand=Acme", "--once")
        assert "2 read: 1 stored, 0 repeated, 1 skipped (no brand: 1)" in goodword(*command).stderr
        rss.faults.append((500, {}, ""))
        assert goodword(*command, check=False).returncode == 1


def test_posts_that_the_api_has_accepted_outlive_a_kill():
    with watching() as api:
        answer = api.post("/posts", json=[{"id": "1", "text": "Acme is late"}, {"id": "2"}])
        assert (answer.status_code, answer.json()) == (
            202,
            {"accepted": 1, "skipped": 0, "rejected": [{"line": 1, "reason": "has no text"}]},
        )
        assert api.post("/posts", content='{"text": "Acme"}\n{"text": "Acme too"}').json()["accepted"] == 2
        for body, code in (
            (b"text=Acme", 422),
            (b"{}", 422),
            (b"\xff", 422),
            (b'[{"a":' * 99_999, 422),
            (b" " * 5_000_001, 413),
        ):
            assert api.post("/posts", content=body).status_code == code
        assert (
            api.post("/posts", json={"text": "Acme"}, headers={"Origin": "https://other.example"}).status_code
            == 403
        )
    assert (len(export("mentions")), len(export("dead-letters"))) == (3, 1)


@pytest.mark.slow
def test_a_replay_keeps_corrections_and_they_can_be_exported():
    posts = [
        {"id": str(n), "text": f"Acme is awful, part {n}", "created_at": f"2026-01-0{n}"} for n in (1, 2)
    ]
    file = write_posts(Path("posts.jsonl"), posts)
    with watching(file) as api:
        rows = wait_for(lambda: len(found := api.get("/mentions").json()) == 2 and found)
        for row, correction in zip(rows, ("irrelevant", "positive"), strict=True):
            api.patch(f"/mentions/{row['key']}", json={"correction": correction})
    assert "0 stored, 2 repeated" in goodword("watch", file, "--brand=Acme", "--once").stderr
    assert [(row["id"], row["label"]) for row in export("mentions")] == [("1", "positive")]
    assert [(row["text"], row["label"]) for row in export("corrections")] == [
        (posts[0]["text"], "positive"),
        (posts[1]["text"], "irrelevant"),
    ]
