"""The time and memory of `goodword export`, on made-up mentions that each have an author of their own."""

import os
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

from benchmarks.common import GOODWORD
from goodword.analysis.heads import CATEGORIES
from goodword.batching import batched
from goodword.records import Mention, Opinion, Post, Sentiment
from goodword.scores.image import SIGNS
from goodword.store.sqlite import SqliteStore
from goodword.times import DAY_MS

_START_MS, _SPAN_MS = 20_000 * DAY_MS, 60 * DAY_MS


def _made_up(count: int) -> Iterator[Mention]:
    random = Random(0)
    for number in range(count):
        label, time_ms, key = (
            random.choice(list(SIGNS)),
            _START_MS + number * _SPAN_MS // count,
            f"{number:09}",
        )
        # As in real posts, a few words are common and there is no end of rare ones.
        aspect, words = (f"{kind}{int(random.paretovariate(0.4))}" for kind in ("thing", "verdict"))
        text = (
            f"@Acme I have to say that the {aspect} was {words} today, and this was my visit number {number}"
        )
        yield Mention(
            key=key,
            time_ms=time_ms,
            brand=f"Brand {number % 3}",
            post=Post(key=key, id=key, text=text, time_ms=time_ms, author=f"made_up_{key}"),
            toward=Sentiment(label, 0.8 * SIGNS[label]),
            opinions=(Opinion(aspect, words, random.choice(CATEGORIES), label),),
            model="made up",
        )


def _fill(folder: Path, count: int) -> None:
    with SqliteStore(folder) as store:
        for batch in batched(_made_up(count), 20_000):
            store.write(batch)


def report_cost(folder: Path, count: int) -> None:
    with ProcessPoolExecutor(1) as apart:
        apart.submit(_fill, folder, count).result()
    print(f"\n| Export of {count:,} mentions and authors | Mentions a second | Peak MB |\n|---|---|---|")
    for what in ("brands", "advocates", "labels", "aspects"):
        started = time.perf_counter()
        process = subprocess.Popen([GOODWORD, "export", what, "--data", folder], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"export {what} failed")
        print(
            f"| {what} | {count / (time.perf_counter() - started):,.0f} | {usage.ru_maxrss / 1000:.0f} |",
            flush=True,
        )
