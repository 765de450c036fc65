import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from goodword import controls
from goodword.errors import GoodwordError
from goodword.store.sqlite import SCHEMA_VERSION, SqliteStore
from tests.store.contract import Reopen, StoreContract
from tests.store.samples import mention


class TestSqliteStore(StoreContract):
    @pytest.fixture
    def reopen(self, tmp_path: Path) -> Reopen:
        return partial(SqliteStore, tmp_path / "data")

    @pytest.fixture
    def create(self, reopen: Reopen) -> Reopen:
        return reopen


def test_a_newer_schema_is_refused(tmp_path: Path) -> None:
    with closing(sqlite3.connect(tmp_path / "goodword.sqlite")) as connection:
        connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    with pytest.raises(GoodwordError, match="newer Goodword"):
        SqliteStore(tmp_path)


def test_a_forgotten_author_is_gone_from_the_disk(tmp_path: Path) -> None:
    with SqliteStore(tmp_path) as store:
        store.write([mention(1, author="zebedee", text="a secret"), mention(2)])
        controls.forget(store, controls.Forget("zebedee"))
        on_disk = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"zebedee" not in on_disk
    assert b"a secret" not in on_disk
