"""A store of made-up mentions, which is filled once and then reused."""

import sys
import time

from benchmarks.wall.made_up import made_up_detection, made_up_mentions
from goodword.batching import batched
from goodword.config import Config
from goodword.records import Cursor
from goodword.rollups.upkeep import settle
from goodword.store import open_store


def fill(config: Config, count: int) -> None:
    done = Cursor(key="benchmark", time_ms=0, value=str(count))
    with open_store(config) as store:
        started = time.perf_counter()
        if not store.get(Cursor, [done.key]):
            print(f"Storing {count:,} made-up mentions, once", file=sys.stderr)
            for batch in batched(made_up_mentions(count), 5000):
                store.write(batch)
            store.write([*made_up_detection(), done])
        stored = time.perf_counter()
        settle(store)
        print(
            f"Stored in {stored - started:.0f} s, and rolled up in {time.perf_counter() - stored:.0f} s",
            file=sys.stderr,
        )
