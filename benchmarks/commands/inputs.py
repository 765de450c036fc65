"""Real texts that nothing was tuned to, with made-up brands, authors and times."""

import bz2
import csv
import gzip
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random

from msgspec.structs import replace

from benchmarks.common import DATASETS, MADE_UP_BRANDS
from goodword.domain.batching import batched
from goodword.domain.mentions import Mention, mention_key
from goodword.domain.times import DAY_MS, MINUTE_MS, iso
from goodword.store.sqlite import SqliteStore

_START_MS = 20_000 * DAY_MS
_USUAL_DAYS = 14
_POSTS_AN_AUTHOR = 3


def _tweets() -> Iterator[str]:
    with bz2.open(DATASETS / "twcs_airlines/airlines_raw.csv.bz2", "rt", encoding="utf-8") as file:
        for number, row in enumerate(csv.DictReader(file)):
            text = row["first_utterance"].replace(
                "__company__", f"@{MADE_UP_BRANDS[number % len(MADE_UP_BRANDS)]}"
            )
            yield " ".join(re.sub(r"<?\w*__\w*>?", "", text).split())


def _reviews() -> Iterator[str]:
    with gzip.open(DATASETS / "skytrax/lounge.csv.gz", "rt", encoding="utf-8") as file:
        yield from (row["content"] for row in csv.DictReader(file))


def _places(count: int, times: int) -> Iterator[tuple[str, int]]:
    """An author and a time for each post. Authors and days grow with the posts."""
    random = Random(0)
    for number in range(count):
        # The first is always the one that the benchmark forgets.
        author = f"made_up_{random.randrange(count // _POSTS_AN_AUTHOR + 1) if number else 0}"
        yield author, _START_MS + number * _USUAL_DAYS * times * DAY_MS // count


def _write_posts(path: Path, kind: str, usual: int, times: int) -> None:
    texts = list(islice(_tweets() if kind == "tweets" else _reviews(), usual * times))
    with path.open("w", encoding="utf-8") as file:
        for number, (text, (author, time_ms)) in enumerate(
            zip(texts, _places(len(texts), times), strict=True)
        ):
            row = {"id": number, "text": text, "author": author, "created_at": iso(time_ms)}
            print(json.dumps(row | ({"brand": MADE_UP_BRANDS[0]} if kind == "reviews" else {})), file=file)


def _write_counts(path: Path, times: int) -> None:
    random = Random(0)
    with path.open("w") as file:
        print("timestamp,total,negative", file=file)
        for time_ms in range(_START_MS, _START_MS + _USUAL_DAYS * times * DAY_MS, MINUTE_MS):
            negative = random.randint(0, 4)
            print(iso(time_ms), negative + random.randint(0, 12), negative, sep=",", file=file)


def write_files(folder: Path, posts: Mapping[str, int], sizes: Sequence[int]) -> None:
    for size in sizes:
        _write_counts(folder / f"counts-{size}.csv", size)
        for kind, count in posts.items():
            _write_posts(folder / f"{kind}-{size}.jsonl", kind, count, size)


def _copies(read: Sequence[Mention], usual: int, times: int) -> Iterator[Mention]:
    for number, (author, time_ms) in enumerate(_places(usual * times, times)):
        mention, key = read[number % len(read)], str(number)
        post = replace(mention.post, key=key, id=key, author=author, time_ms=time_ms)
        yield replace(mention, key=mention_key(key, mention.brand), time_ms=time_ms, post=post)


def fill_store(folder: Path, sample: Path, usual: int, times: int) -> None:
    """With the sample store's mentions over and over, which spares the model."""
    with SqliteStore(sample) as store:
        read = list(store.mentions())
    with SqliteStore(folder) as store:
        for batch in batched(_copies(read, usual, times), 5000):
            store.write(batch)
