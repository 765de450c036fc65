"""Measure the rate of filtering a firehose, and the memory of replaying a huge file, on made-up posts."""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from string import ascii_lowercase

from benchmarks.common import measure
from goodword.config import checked_config
from goodword.domain.posts import Post
from goodword.domain.times import DAY_MS, iso
from goodword.sources.base import SourceOptions
from goodword.sources.batch import Checkpoint
from goodword.sources.bluesky.client import Bluesky
from goodword.sources.files.layouts import new_unpacker
from goodword.sources.parsing import RawRow
from goodword.sources.supervisor import Supervisor
from goodword.watchlist.watchlist import Watchlist

_START_MS = 20_000 * DAY_MS
_TERMS, _NAMING_SHARE = 1000, 0.01


def _words(random: Random, count: int, shortest: int) -> list[str]:
    return ["".join(random.choices(ascii_lowercase, k=random.randint(shortest, 9))) for _ in range(count)]


def _frames(count: int, terms: list[str]) -> Iterator[str]:
    """Make frames that are all posts, the costliest kind. A third are replies, and a third are not ASCII."""
    random = Random(1)
    vocabulary = _words(random, 20_000, 1)
    for number in range(count):
        words = random.choices(vocabulary, k=random.randint(3, 40))
        words += [random.choice(terms)] * (random.random() < _NAMING_SHARE) + ["it’s 😀"] * (number % 3 == 0)
        link = {"uri": f"at://did:plc:{number:024}/app.bsky.feed.post/3mparent", "cid": "b" * 59}
        record = {
            "$type": "app.bsky.feed.post",
            "text": " ".join(words),
            "createdAt": iso(_START_MS + number),
            "langs": ["en"],
        }
        record |= {"reply": {"parent": link, "root": link}} if number % 3 == 1 else {}  # type: ignore[dict-item]
        commit = {
            "rev": "3mrev",
            "operation": "create",
            "collection": "app.bsky.feed.post",
            "rkey": "3mpost",
            "cid": "b" * 59,
        }
        event = {
            "did": f"did:plc:{number + 1:024}",
            "time_us": 1000 * (_START_MS + number + 500),
            "kind": "commit",
        }
        yield json.dumps(event | {"commit": commit | {"record": record}}, ensure_ascii=False)


class _Recorded(Bluesky):
    """A Bluesky client with no network: its frames are in memory, and no profile is looked up."""

    frames: list[str]

    def read(self, cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        return self.read_frames(self.frames, cursor)

    def complete(self, post: Post) -> Post:
        return post


def report_firehose(events: int) -> None:
    terms = _words(Random(0), _TERMS, 6)
    config = checked_config({"brands": {term: {} for term in terms}})
    source = _Recorded(SourceOptions("bluesky", config, new_unpacker()))
    source.frames = list(_frames(events, terms))
    started = time.perf_counter()
    kept = sum(len(batch.posts) for batch in Supervisor(source, Watchlist(config.brands), None).batches())
    rate = events / (time.perf_counter() - started)
    print(f"Firehose: {rate:,.0f} events a second on a core; {kept:,} of {events:,} kept")


def report_replay(folder: Path, size_bytes: int) -> None:
    random, file = Random(0), folder / "posts.jsonl"
    texts = [" ".join(_words(random, 100, 1)) for _ in range(1000)]
    with file.open("w") as output:
        written = rows = 0
        while written < size_bytes:
            text = f"Acme is number {rows}" if rows % 2000 == 0 else random.choice(texts)
            row = {
                "id": rows,
                "text": text,
                "author": f"made_up_{rows}",
                "created_at": _START_MS + random.randrange(30 * DAY_MS),
            }
            written, rows = written + output.write(json.dumps(row) + "\n"), rows + 1
    seconds, _, peak_mb = measure(["watch", file, "--brand=Acme", "--once"], folder)
    print(f"Replay: {written / 1e9:.1f} GB, {rows:,} shuffled rows, {seconds:.0f} s, peak {peak_mb:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sources", description=__doc__)
    parser.add_argument("--events", type=int, default=200_000)
    parser.add_argument("--gigabytes", type=float, default=2, help="0 leaves the replay out")
    args = parser.parse_args()
    # First: a child's peak memory starts from its parent's.
    if args.gigabytes:
        with tempfile.TemporaryDirectory() as folder:
            report_replay(Path(folder), int(args.gigabytes * 1e9))
    report_firehose(args.events)


if __name__ == "__main__":
    main()
