"""Upgrading a released store's file, with kills and other processes."""

import logging
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest

from goodword.domain.errors import GoodwordError
from goodword.store.locks import lock_folder
from goodword.store.sqlite import SqliteStore, migration
from goodword.store.sqlite.database import Database
from tests.formats.samples import assert_whole, everything, load_store
from tests.support import GOODWORD

# A post was marked as handled, and later as not about its brand. A kill must not part the two records.
HANDLED_FIRST = """
INSERT INTO records (rowid, collection, key, time_ms, grouped_by, unresolved, body)
SELECT 0, 'answers', key, time_ms, '', 0,
    json_object('key', key, 'time_ms', time_ms, 'premise', NULL, 'handled', json('true'), 'updated_ms', 5)
FROM records WHERE collection = 'corrections' AND body ->> 'verdict' = 'irrelevant';
"""
KILLED_IN_A_STEP = """
import os, pathlib, signal
from goodword.store.sqlite import SqliteStore, migration, writing
migration._RECORDS_A_STEP, put, steps = 4, writing.put, iter(range(4))
def put_and_die(*arguments):
    put(*arguments)
    if next(steps) == 3:
        os.kill(os.getpid(), signal.SIGKILL)
writing.put = put_and_die
SqliteStore(pathlib.Path("killed"))
"""


class Killed(BaseException):
    pass


def released(name):
    Path(name).mkdir()
    return load_store(Path(name, "goodword.sqlite"), more_sql=HANDLED_FIRST)


def outcome(name):
    with SqliteStore(Path(name)) as store, closing(sqlite3.connect(Path(name, "goodword.sqlite"))) as file:
        tables = sorted(file.execute("SELECT name FROM sqlite_schema"))
        return everything(store), sorted(file.execute("SELECT * FROM sums")), tables


@pytest.fixture
def wanted():
    records = released("undisturbed")
    with SqliteStore(Path("undisturbed")) as store:
        assert_whole(records, store)
    assert outcome("undisturbed")[-1] == outcome("new")[-1]
    return outcome("undisturbed")


def test_a_migration_that_is_stopped_at_any_step_resumes_to_the_same_result(wanted, monkeypatch):
    monkeypatch.setattr(migration, "_RECORDS_A_STEP", 5)
    transaction = Database.transaction
    for last in count():

        @contextmanager
        def dying(file, steps=iter(range(last))):  # noqa: B008
            with transaction(file) as connection:
                yield connection
                if next(steps, None) is None:
                    raise Killed

        released(name := f"killed at {last}")
        with monkeypatch.context() as patch, suppress(Killed):
            patch.setattr(Database, "transaction", dying)
            SqliteStore(Path(name)).close()
            break
        assert outcome(name) == wanted, name
    assert last > 15


def test_a_migration_survives_a_real_kill(wanted):
    released("killed")
    assert subprocess.run([sys.executable, "-c", KILLED_IN_A_STEP]).returncode == -signal.SIGKILL
    assert outcome("killed") == wanted


@pytest.mark.slow
def test_of_processes_that_start_together_one_upgrades_and_says_so(wanted):
    released("shared")
    command = [GOODWORD, "export", "mentions", "--data=shared"]
    processes = [
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in range(3)
    ]
    outputs = [each.communicate() for each in processes]
    assert [len(out.splitlines()) for out, _ in outputs] == [6, 6, 6]
    assert sum("safe to stop" in log for _, log in outputs) == 1
    assert outcome("shared") == wanted


def test_a_migration_shows_its_progress_and_a_later_start_says_nothing(monkeypatch, caplog):
    monkeypatch.setattr("goodword.store.migrations._PROGRESS_SECONDS", 0)
    total = len(released("old"))
    with caplog.at_level(logging.INFO):
        for name in ("old", "old", "new"):
            SqliteStore(Path(name)).close()
    first, *steps, last = caplog.messages
    assert first.startswith(f"Upgrading {total} records of {Path('old/goodword.sqlite')}")
    assert steps == [f"Upgraded {done} of {total} records" for done in (6, total - 3, total)]
    assert last == f"Upgraded {Path('old/goodword.sqlite')}"


def test_a_store_that_a_released_monitor_is_using_is_left_as_it_is(wanted):
    released("busy")
    before = Path("busy/goodword.sqlite").read_bytes()
    # The name of the released version's lock.
    with (
        lock_folder(Path("busy"), "watch", ""),
        pytest.raises(GoodwordError, match="an older Goodword is using"),
    ):
        SqliteStore(Path("busy"))
    assert Path("busy/goodword.sqlite").read_bytes() == before
    assert outcome("busy") == wanted
