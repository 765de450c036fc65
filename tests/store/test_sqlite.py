import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from benchmarks.wall.made_up import made_up_mentions
from goodword.domain.batching import batched
from goodword.domain.commands import Amend, Forget
from goodword.domain.errors import GoodwordError
from goodword.domain.mentions import Tombstone
from goodword.pipeline.commands import apply
from goodword.store.migrations import VERSION
from goodword.store.sqlite import SqliteStore
from goodword.store.sqlite import store as sqlite
from tests.store.contract import Reopen, StoreContract
from tests.store.samples import alert, judging, mention


class TestSqliteStore(StoreContract):
    @pytest.fixture
    def reopen(self, tmp_path: Path) -> Reopen:
        return partial(SqliteStore, tmp_path / "data")

    @pytest.fixture
    def create(self, reopen: Reopen) -> Reopen:
        return reopen


def test_a_newer_schema_is_refused(tmp_path: Path) -> None:
    with closing(sqlite3.connect(tmp_path / "goodword.sqlite")) as connection:
        connection.execute(f"PRAGMA user_version = {VERSION + 1}")
    with pytest.raises(GoodwordError, match="newer Goodword"):
        SqliteStore(tmp_path)


def test_a_forgotten_author_is_gone_from_the_disk(tmp_path: Path) -> None:
    with SqliteStore(tmp_path) as store:
        store.write([theirs := judging(1, "secretive staff", author="zebedee", text="a secret"), mention(2)])
        apply(store, Amend(theirs.key, "positive"))
        apply(store, Forget("zebedee"))
        on_disk = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"zebedee" not in on_disk
    assert b"secret" not in on_disk


def test_a_deleted_posts_words_leave_the_text_index(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(sqlite, "_PAGES_A_MERGE", 2)
    with SqliteStore(tmp_path) as store:
        store.write([deleted := judging(0, "zzsecretive staff", text="zzsecret")])
        for batch in batched(made_up_mentions(900), 100):
            store.write(batch)
        store.write([], [deleted])
        store.tidy()
    assert b"zsecret" not in b"".join(path.read_bytes() for path in tmp_path.iterdir())


def test_a_snapshot_shows_one_moment(store: SqliteStore) -> None:
    store.write([mention(1)])
    with store.snapshot() as frozen:
        store.write([mention(2), alert("a")], [mention(1)])
        assert list(frozen.alerts.all()) == []
        assert (list(frozen.mentions()), list(frozen.scan(Tombstone))) == ([mention(1)], [])
