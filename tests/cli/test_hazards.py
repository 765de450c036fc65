"""A full disk, a damaged store and a port in use: a clear message, and nothing acknowledged is lost."""

import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.cli.watching import watching
from tests.support import GOODWORD, export, goodword, json_lines, write_posts

WATCH = ("watch", "posts.jsonl", "--brand=Acme", "--once")
STORE = Path("goodword-data/goodword.sqlite")


class SmallDisk:
    """A real file system of a few megabytes at ./disk, which only the commands run `inside` can see."""

    def __init__(self, pid):
        self.inside = ["nsenter", f"--target={pid}", "--user", "--mount", "--preserve-credentials", "--wd"]
        self.folder = Path(f"/proc/{pid}/cwd/disk")

    def fill(self, leaving=0):
        with suppress(OSError), (self.folder / "ballast").open("ab", buffering=0) as file:
            while True:
                file.write(bytes(4096))
        with (self.folder / "ballast").open("ab") as file:
            file.truncate(file.tell() - leaving)

    def free(self):
        (self.folder / "ballast").unlink()

    def goodword(self, *arguments, variables=()):
        command = [*self.inside, "env", *variables, GOODWORD, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    def mentions(self):
        return json_lines(self.goodword("export", "mentions", "--data=disk/data").stdout)


@pytest.fixture
def disk():
    Path("disk").mkdir()
    script = "unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=16m tmpfs disk && echo $$ && cat'"
    with subprocess.Popen(script, shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not (pid := holder.stdout.readline()):
            pytest.skip("a small disk needs Linux's user namespaces")
        yield SmallDisk(int(pid))


def posts(count):
    return write_posts(Path("posts.jsonl"), [{"id": n, "text": f"Acme number {n}"} for n in range(count)])


def complaint(result):
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    return result.stderr.splitlines()[-1]


def test_on_a_full_disk_the_api_refuses_posts_and_keeps_those_that_it_accepted(disk):
    with watching("--data=disk/data", inside=disk.inside) as api:
        # A time in the future starts no clock, whose ticks would meet the full disk first and stop the run.
        assert api.post("/posts", json={"text": "Acme before", "created_at": "2999-01-01"}).status_code == 202
        disk.fill()
        refusal = api.post("/posts", json={"text": "Acme meanwhile"})
        assert (refusal.status_code, "is full" in refusal.json()["detail"]) == (503, True)
        disk.free()
    assert [row["text"] for row in disk.mentions()] == ["Acme before"]


@pytest.mark.slow
def test_a_replay_that_fills_the_disk_stops_and_is_finished_by_the_same_command(disk):
    posts(400)
    disk.fill(leaving=500_000)
    assert "is full" in complaint(disk.goodword(*WATCH, "--data=disk/data"))
    disk.free()
    assert disk.goodword(*WATCH, "--data=disk/data").returncode == 0
    assert sorted(int(row["id"]) for row in disk.mentions()) == list(range(400))

    goodword(*WATCH[:1], write_posts(Path("one.jsonl"), [{"text": "Acme"}]), *WATCH[2:])
    disk.fill()
    assert "No space left" in complaint(disk.goodword("backup", "disk/backup.gz"))
    assert sorted(path.name for path in disk.folder.iterdir()) == ["ballast", "data"]


def test_a_full_temporary_folder_is_named(disk):
    write_posts(Path("posts.jsonl"), [{"text": "word " * 2000}] * 500)
    disk.fill()
    assert "TMPDIR" in complaint(disk.goodword(*WATCH, variables=[f"TMPDIR={Path('disk').resolve()}"]))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs /dev/full")
def test_output_that_does_not_fit_is_one_line():
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(
            [GOODWORD, "analyze", posts(1)], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert "No space left" in complaint(result)


@pytest.mark.slow
def test_a_damaged_store_is_left_alone_and_its_backup_carries_on():
    posts(50)
    goodword(*WATCH)
    goodword("backup", "backup.gz")
    whole = STORE.read_bytes()
    for damaged, command in (
        (whole[: len(whole) // 2], WATCH),
        (whole[:8192] + b"\xff" * (len(whole) - 8192), ("backup", "second.gz")),
        (b"not a database" * 99, ("restore", "backup.gz")),
    ):
        STORE.write_bytes(damaged)
        assert "is damaged" in complaint(goodword(*command, check=False))
        assert (STORE.read_bytes() == damaged, Path("second.gz").exists()) == (True, False)
    goodword("restore", "backup.gz", "--data=new")
    assert len(export("mentions", "--data=new")) == 50


@pytest.mark.slow
def test_a_port_in_use_stops_the_monitor_before_it_reads_anything():
    posts(1)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = goodword(*WATCH, f"--port={taken.getsockname()[1]}", check=False)
    assert ("already in use" in complaint(result), export("mentions")) == (True, [])
    assert "1 stored" in goodword(*WATCH, "--port=0").stderr
