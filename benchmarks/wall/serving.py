"""A wall in a process of its own, to which made-up mentions may arrive. No model reads them."""

import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from multiprocessing.connection import Connection
from random import Random

from msgspec.structs import replace

from benchmarks.wall.made_up import END_MS, made_up_mention
from goodword.analytics.history import History
from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.config import Config
from goodword.domain.mentions import Mention
from goodword.domain.times import MINUTE_MS
from goodword.pipeline.commands import apply
from goodword.pipeline.commit import commit
from goodword.pipeline.scores import ScoreWriter
from goodword.store import open_store
from goodword.store.filters import ALL_TIME, Is
from goodword.web.server import Wall

_BATCH_SECONDS = 0.05
_ARRIVALS = "arrivals"


def _arrival(random: Random, number: int) -> Mention:
    """Its id is the time at which it was handed to the store."""
    mention = made_up_mention(random, -1 - number, END_MS - MINUTE_MS + number % MINUTE_MS)
    return replace(mention, post=replace(mention.post, id=f"at {time.time()}", network=_ARRIVALS))


def _serve(config: Config, posts_a_second: int, parent: Connection) -> None:
    with open_store(config) as store:
        wall: Wall = Wall(store, config, lambda command: wall.publish(apply(store, command)), print)
        with wall:
            parent.send(wall.url)
            random, numbers, started, sent = Random(0), count(time.time_ns()), time.monotonic(), 0
            scores = ScoreWriter(store)
            while not parent.poll(_BATCH_SECONDS):
                due = int((time.monotonic() - started) * posts_a_second) - sent
                if mentions := [_arrival(random, next(numbers)) for _ in range(due)]:
                    scores.note(news := commit(store, mentions))
                    wall.publish(news)
                    # Kibana's scores are the workers' job, in another process.
                    if not store.serves_kibana:
                        scores.flush(5)
                    sent += due


@contextmanager
def served(config: Config, posts_a_second: int = 0) -> Iterator[str]:
    """Gives the wall's address. The process starts with the code loaded, and nothing else."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(
        target=_serve, args=(config, posts_a_second, theirs)
    )
    process.start()
    theirs.close()
    try:
        yield ours.recv()
    finally:
        ours.send(None)
        process.join()


def remove_arrivals(config: Config) -> None:
    with open_store(config) as store:
        arrivals = list(store.mentions(Is("source", _ARRIVALS)))
        store.write([], arrivals)
        for brand in (everyone := Selection(View(store))).brands:
            History(everyone, saves=True).days(brand, ALL_TIME)
