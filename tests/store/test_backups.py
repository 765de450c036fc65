"""`goodword backup` and `goodword restore`."""

import gzip
import stat
from pathlib import Path

import pytest

from goodword.domain.errors import GoodwordError
from goodword.store.backups import read_backup, write_backup
from goodword.store.migrations import VERSION
from tests.cli.watching import watching
from tests.store.samples import mention
from tests.support import export, goodword


@pytest.mark.slow
def test_a_backup_taken_beside_the_monitor_is_restored_and_replaces_nothing():
    with watching() as api:
        api.post("/posts", json={"text": "Acme one"}).raise_for_status()
        assert "Wrote 1 mentions" in goodword("backup", "monday.gz").stderr
        api.post("/posts", json={"text": "Acme two"}).raise_for_status()
        assert "is using" in goodword("restore", "monday.gz", "--merge", check=False).stderr
    assert "exists" in goodword("backup", "monday.gz", check=False).stderr
    assert stat.S_IMODE(Path("monday.gz").stat().st_mode) == 0o600
    assert "--merge" in goodword("restore", "monday.gz", check=False).stderr
    goodword("restore", "monday.gz", "--merge")
    goodword("restore", "monday.gz", "--data=new")
    both = export("mentions")
    assert (len(both), export("mentions", "--data=new")) == (2, both[:1])


def unpacked(change):
    return lambda packed: gzip.compress(change(gzip.decompress(packed)))


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda packed: packed[:-30], "cut short"),
        (lambda packed: packed[:-8] + bytes(8), "damaged"),
        (lambda packed: packed[:99] + bytes(50) + packed[149:], "damaged"),
        (lambda _: b"", "not a file that"),
        (unpacked(lambda _: b"text\nAcme\n"), "not a file that"),
        (unpacked(lambda text: text[: text.index(b'["end"')]), "cut short"),
        (unpacked(lambda text: text.replace(b'"brand"', b'"band"')), "line 2"),
        (unpacked(lambda text: text.replace(b'backup":%d' % VERSION, b'backup":99')), "newer Goodword"),
    ],
)
def test_a_bad_backup_is_named(change, says):
    write_backup(map(mention, range(50)), path := Path("backup.gz"))
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(GoodwordError, match=says):
        list(read_backup(path))


@pytest.mark.slow
def test_a_backup_that_is_cut_short_restores_nothing():
    write_backup(map(mention, range(5000)), path := Path("backup.gz"))
    path.write_bytes(path.read_bytes()[:-30])
    assert goodword("restore", path, check=False).returncode == 1
    assert not Path("goodword-data").exists()
