import csv
import io
import json
import subprocess
import time
from random import Random

import pytest

from goodword.domain.clock import now_ms
from goodword.domain.errors import GoodwordError
from goodword.domain.times import HOUR_MS, iso
from goodword.store.sqlite import SqliteStore
from tests.support import (
    EXPORTS,
    GOODWORD,
    START_MS,
    export,
    free_port,
    goodword,
    posts_with_crisis,
    wait_for,
    write_posts,
)

ACME = ("--brand", "Acme=@acme")


def all_exports(data):
    return {what: export(what, "--data", data) for what in EXPORTS}


def stored_mentions(data):
    try:
        with SqliteStore(data, create=False) as store:
            return store.count()
    except GoodwordError:
        return 0


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """A shuffled file with repeats, a thread, a post about nothing and a bad row, and its run."""
    folder = tmp_path_factory.mktemp("unbroken")
    posts = posts_with_crisis(calm_hours=120)
    posts += [
        {
            "id": "own",
            "text": "Acme never loses parcels",
            "author": "acme",
            "created_at": iso(START_MS + 50 * HOUR_MS),
        },
        {
            "id": "early",
            "text": "=1+1, that is untrue",
            "author": "pat",
            "created_at": iso(START_MS),
            "reply_to": "own",
        },
        {"id": "other", "text": "Nice weather", "author": "sam", "created_at": iso(START_MS)},
        {"id": "bad", "text": "Acme", "created_at": "soon"},
        *posts[:7],
    ]
    Random(0).shuffle(posts)
    path = write_posts(folder / "posts.jsonl", posts)
    run = goodword("watch", path, *ACME, "--once", "--data", folder / "data")
    return path, run, all_exports(folder / "data")


def test_every_row_is_accounted_for(unbroken):
    _, run, exports = unbroken
    assert run.stdout == ""
    assert (
        "1,931 read: 1,920 stored, 7 repeated, 3 skipped (no brand: 2, own post: 1), 1 rejected" in run.stderr
    )
    assert exports["brands"][0]["mentions"] == len(exports["mentions"]) == 1921
    assert [mention["id"] for mention in exports["mentions"] if mention["stance"]] == ["early"]
    assert [letter["reason"] for letter in exports["dead-letters"]] == ["'soon' is not a date and time"]
    assert [alert["kind"] for alert in exports["alerts"]].count("negative_spike") == 1
    scores = [advocate["score"] for advocate in exports["advocates"]]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.slow
def test_feeding_a_file_again_changes_nothing(unbroken):
    path, _, exports = unbroken
    run = goodword("watch", path, *ACME, "--once", "--data", path.with_name("data"))
    assert " 0 stored" in run.stderr
    assert all_exports(path.with_name("data")) == exports


@pytest.mark.slow
def test_after_kill_9_at_any_moment_a_restart_gives_the_same_exports(unbroken, tmp_path):
    path, _, exports = unbroken
    command = [GOODWORD, "watch", path, *ACME, "--once", "--data", tmp_path / "data"]
    random, killed_at = Random(1), []
    for least_stored in (0, 0, 1, 500, 1000, 1500, 1792):
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as monitor:
            try:
                wait_for(lambda least=least_stored: stored_mentions(tmp_path / "data") >= least)
                time.sleep(random.uniform(0, 0.1 if least_stored else 0.8))
            finally:
                monitor.kill()
        killed_at.append(stored_mentions(tmp_path / "data"))
    goodword(*command[1:])
    assert any(0 < stored < len(exports["mentions"]) for stored in killed_at)
    assert all_exports(tmp_path / "data") == exports


def test_a_csv_export_holds_no_formula(unbroken):
    text = goodword("export", "mentions", "--format", "csv", "--data", unbroken[0].with_name("data")).stdout
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))}
    assert rows["early"]["text"] == "'=1+1, that is untrue"


def test_a_forgotten_author_is_gone_from_the_disk_and_stays_gone(tmp_path):
    path = write_posts(
        tmp_path / "posts.jsonl", [{"text": f"Acme {a}", "author": a} for a in ("xylophonist", "sam")]
    )
    goodword("watch", path, *ACME, "--once")
    goodword("forget", "@Xylophonist")
    assert "erased author: 1" in goodword("watch", path, *ACME, "--once").stderr
    assert [mention["author"] for mention in export("mentions")] == ["sam"]
    assert not any(b"xylophonist" in file.read_bytes() for file in (tmp_path / "goodword-data").iterdir())


def test_standard_input_is_read_as_it_comes_and_a_second_monitor_is_refused(tmp_path):
    command = [GOODWORD, "watch", "-", *ACME, "--once"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as monitor:
        monitor.stdin.write(json.dumps({"text": "Acme is great", "created_at": iso(now_ms())}) + "\n")
        monitor.stdin.flush()
        wait_for(lambda: stored_mentions(tmp_path / "goodword-data"))
        assert "another monitor" in goodword(*command[1:], input="", check=False).stderr
    assert monitor.returncode == 0


def test_a_named_directory_is_the_store_whatever_server_the_settings_name(tmp_path):
    (tmp_path / "goodword.toml").write_text(f'[elasticsearch]\nurl = "http://127.0.0.1:{free_port()}"')
    goodword(
        "watch", write_posts(tmp_path / "posts.jsonl", [{"text": "Acme"}]), *ACME, "--once", "--data=here"
    )
    assert stored_mentions(tmp_path / "here") == 1


@pytest.mark.slow
def test_the_demo_has_one_crisis_and_names_it(tmp_path):
    goodword("demo", "--once", "--data", tmp_path)
    # Chance runs of complaints may raise warnings, as they do for real brands.
    (spike,) = [alert for alert in export("alerts", "--data", tmp_path) if alert["severity"] == "critical"]
    assert (spike["brand"], spike["kind"], spike["phrases"][0]) == (
        "Kettlewick",
        "negative_spike",
        "kettle lid",
    )
