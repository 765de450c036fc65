"""`goodword reprocess` as a command: its options, its summary, a kill, and a monitor beside it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from goodword.domain.clock import now_ms
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, floor_ms, iso
from goodword.nlp.model_files import SHIPPED_MODEL
from goodword.store.filters import Is
from goodword.store.sqlite import SqliteStore
from tests.slack_stand_in import SlackStandIn, text_of
from tests.support import (
    GOODWORD,
    START_MS,
    export,
    goodword,
    posts_with_crisis,
    wait_for,
    write_posts,
)

TEXTS = ["Acme and Globex are slow", "Acme is the acme of skill", "My Acme Roadrunner leaks", "Acme, Initech"]


def summary(*options):
    return goodword("reprocess", *options).stderr.splitlines()[-1]


def brands():
    return {row["brand"]: row["mentions"] for row in export("brands")}


def watch_texts():
    rows = [
        {"id": str(n), "text": text, "created_at": iso(START_MS + n * DAY_MS)} for n, text in enumerate(TEXTS)
    ]
    goodword("watch", write_posts(Path("posts.jsonl"), rows), "--brand=Acme", "--brand=Globex", "--once")


@pytest.mark.slow
def test_the_summary_counts_what_changed():
    watch_texts()
    settings = Path("goodword.toml")
    settings.write_text('[brands.Acme]\nexclude = ["skill"]\n[brands.Globex]\nterms = ["Roadrunner"]')
    assert summary() == "Mentions: 1 added, 1 reread, 1 excluded, 0 restored"
    assert brands() == {"Acme": 3, "Globex": 2}
    assert summary() == "Mentions: 0 added, 0 reread, 0 excluded, 0 restored"
    settings.write_text("[brands.Acme]\n[brands.Globex]")
    assert summary() == "Mentions: 0 added, 1 reread, 1 excluded, 1 restored"
    assert brands() == {"Acme": 4, "Globex": 1}


@pytest.mark.slow
def test_a_brand_a_period_and_a_model_can_be_chosen():
    watch_texts()
    assert summary("--brand=Initech=Roadrunner", "--until=2026-06-04").startswith(
        "Mentions: 1 added, 0 reread, 0 ex"
    )
    assert brands() == {"Acme": 4, "Globex": 1, "Initech": 1}

    description = shutil.copytree(SHIPPED_MODEL, Path("newer")) / "model.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | {"id": "newer"}))
    assert "0 added, 2 reread" in summary("--brand=Acme", "--days=2", "--model=./newer")
    assert [(row["brand"], row["id"]) for row in export("mentions") if row["model"] == "newer"] == [
        ("Acme", "2"),
        ("Acme", "3"),
    ]


def test_with_no_watch_list_nothing_is_excluded():
    watch_texts()
    run = goodword("reprocess", check=False)
    assert (run.returncode, "no brand is watched" in run.stderr) == (1, True)
    assert brands() == {"Acme": 4, "Globex": 1}


@pytest.mark.slow
def test_after_kill_9_a_second_run_does_only_the_rest():
    file = write_posts(Path("posts.jsonl"), posts_with_crisis(calm_hours=120))
    goodword("watch", file, "--brand=Acme", "--once", "--data=killed")
    shutil.copytree("killed", "unbroken")
    Path("goodword.toml").write_text('[brands.Acme]\n[brands.Kettles]\nterms = ["kettle"]')
    summary("--data=unbroken")
    total = len(export("mentions", "--brand=Kettles", "--data=unbroken"))

    with SqliteStore(Path("killed")) as store:
        with subprocess.Popen([GOODWORD, "reprocess", "--data=killed"]) as process:
            try:
                wait_for(lambda: store.count(Is("brand", "Kettles")))
            finally:
                process.kill()
        left = total - store.count(Is("brand", "Kettles"))
    assert 0 < left < total
    assert summary("--data=killed") == f"Mentions: {left} added, {left} reread, 0 excluded, 0 restored"
    for what in ("mentions", "brands"):
        assert export(what, "--data=killed") == export(what, "--data=unbroken")


@pytest.mark.slow
def test_beside_a_monitor_it_pages_nobody_and_a_real_crisis_still_does(monkeypatch):
    """Standard input sets the monitor's time, and the minutes of the added crisis are still open."""
    start_ms = floor_ms(now_ms(), MINUTE_MS) - 14 * HOUR_MS
    calm, crisis = (posts := posts_with_crisis(start_ms, calm_hours=12))[:180], posts[180:]
    hidden = [each | {"text": each["text"].replace("Acme", "Globex Roadrunner")} for each in crisis]
    real = [each | {"id": f"real {each['id']}"} for each in posts_with_crisis(start_ms + 13 * HOUR_MS, 0)]
    settings = Path("goodword.toml")
    settings.write_text(
        "[alerts]\nlateness_seconds = 2400\npage_on_replay = true\n"
        "[brands.Globex]\ncompetitor = true\n[brands.Acme]\n"
    )

    with SlackStandIn(pace_s=0) as slack, SqliteStore(Path("goodword-data")) as store:
        monkeypatch.setenv("GOODWORD_SLACK_WEBHOOK", slack.url)
        with subprocess.Popen(
            [GOODWORD, "watch", "-", "--once"], stdin=subprocess.PIPE, text=True
        ) as monitor:

            def send(rows):
                monitor.stdin.writelines(json.dumps(row) + "\n" for row in rows)
                monitor.stdin.flush()

            send(calm + hidden)
            wait_for(lambda: store.count() == 300)
            settings.write_text(
                settings.read_text() + 'terms = ["Roadrunner"]\n[brands.Parcels]\nterms = ["parcel"]'
            )
            assert summary().startswith("Mentions: 240 added")
            assert store.detector_states.one("Acme").time_ms < start_ms + 12 * HOUR_MS
            send(real)
    assert monitor.returncode == 0
    assert brands() == {"Acme": 420, "Globex": 120, "Parcels": 120}
    ours = [alert for alert in export("alerts") if alert["brand"] != "Globex"]
    assert all(alert["opened_at"] >= real[0]["created_at"] for alert in ours)
    (spike,) = [alert for alert in ours if alert["kind"] == "negative_spike"]
    assert slack.messages
    assert all(spike["id"] in text_of(message) for message in slack.messages)
