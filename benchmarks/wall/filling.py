"""A store of made-up mentions, which is filled once and then reused."""

import sys
import time
from itertools import islice

from benchmarks.wall.made_up import made_up_detection, made_up_mentions
from goodword.analytics.history import History
from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.config import Config
from goodword.domain.batching import batched
from goodword.domain.sources import Cursor
from goodword.store import open_store
from goodword.store.filters import ALL_TIME


def fill(config: Config, count: int) -> None:
    """It carries on from where an earlier call stopped."""
    with open_store(config) as store:
        started = time.perf_counter()
        done = max((int(cursor.value) for cursor in store.cursors.all()), default=0)
        if done < count:
            print(f"Storing {count - done:,} made-up mentions, once", file=sys.stderr)
            store.write(list(made_up_detection()))
            for batch in batched(islice(made_up_mentions(count), done, None), 5000):
                done += len(batch)
                store.write([*batch, Cursor(key="benchmark", time_ms=0, value=str(done))])
        stored = time.perf_counter()
        for brand in (everyone := Selection(View(store))).brands:
            History(everyone, saves=True).days(brand, ALL_TIME)
        print(
            f"Stored in {stored - started:.0f} s, and weighed in {time.perf_counter() - stored:.0f} s",
            file=sys.stderr,
        )
