"""How fast one worker drains posts that are waiting in Kafka, with inference replayed."""

import os
import time
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from benchmarks.cluster.posts import BRAND_TABLES, TERMS, endless_posts
from benchmarks.triton import cpu_used_s
from goodword.domain.batching import batched
from goodword.domain.clock import now_ms
from goodword.domain.retry import retry_forever
from goodword.domain.times import DAY_MS, MINUTE_MS, floor_ms, iso
from goodword.store import open_store
from goodword.store.base import Store
from infra.services.install import tail
from infra.stack import Process, Stack
from streams.barrier import Barrier
from streams.codec import Outgoing
from streams.publisher import Publisher
from streams.topics import PIPELINE, Topic

Form = Literal["plain", "feed"]
# The posts are dated as if they had come at this rate.
_POSTS_A_SECOND = 3000


class Rate(NamedTuple):
    posts: int
    indexed_s: float
    # Until the scores are written and detection has closed the minutes, too.
    settled_s: float
    worker_cpu_s: float
    servers_cpu_s: float


def _load(stack: Stack, publisher: Publisher, form: Form, posts: int, start_ms: int) -> None:
    lines = (
        msgspec.json.encode(post | {"created_at": iso(start_ms + 1000 * number // _POSTS_A_SECOND)})
        for number, post in enumerate(islice(endless_posts(), posts))
    )
    if form == "feed":
        file = stack.directory / "posts.jsonl"
        file.write_bytes(b"\n".join(lines))
        stack.start_feed(file).finish(3600)
    else:
        partitions = publisher.layout.partitions(Topic.POSTS)
        for batch in batched(lines, 3000):
            publisher.send(
                [Outgoing(partitions[n % len(partitions)], line, None) for n, line in enumerate(batch)]
            )


def _wait(worker: Process, condition: Callable[[], object], every_s: float = 0.2) -> float:
    while not condition():
        if worker.poll() is not None:
            raise SystemExit(f"the worker ended:\n{tail(worker.output())}")
        time.sleep(every_s)
    return time.perf_counter()


def _is_closed(store: Store, until_ms: int) -> bool:
    return sum(state.time_ms >= until_ms for state in store.detector_states.get(TERMS).values()) == len(TERMS)


def _cpu_s(worker: Process) -> tuple[float, float]:
    """Of the worker, and of all else that this process has started."""
    worker_s = cpu_used_s(Path("/proc", str(worker.pid)))
    return worker_s, cpu_used_s() - sum(os.times()[:2]) - worker_s


def measure_rate(folder: Path, servers: Mapping[str, str], recording: Path, form: Form, posts: int) -> Rate:
    settings = f'model = "{recording}"\nalerts.lateness_seconds = 0\n{BRAND_TABLES}'
    with (
        Stack(folder, servers, settings) as stack,
        Publisher(stack.config.kafka) as publisher,
        open_store(stack.config) as store,
    ):
        admin, start_ms = publisher.admin, floor_ms(now_ms() - DAY_MS, MINUTE_MS)
        # So that the last post ends a minute, which can then be closed at once.
        span_ms = 1000 * posts // _POSTS_A_SECOND
        _load(stack, publisher, form, posts, start_ms - span_ms)

        worker = stack.spawn("worker", ["faust", "-A", "benchmarks.cluster.replaying", "worker"])
        started = _wait(worker, lambda: retry_forever(admin.has_workers), 0.02)
        cpu_before = _cpu_s(worker)
        indexed = _wait(worker, Barrier(admin, PIPELINE).passed)
        _wait(worker, Barrier(admin, [Topic.EVENTS]).passed)
        settled = _wait(worker, lambda: _is_closed(store, start_ms))
        worker_s, servers_s = (now - then for now, then in zip(_cpu_s(worker), cpu_before, strict=True))

        if (stored := store.count()) < 0.99 * posts:
            raise SystemExit(f"only {stored} mentions are stored, of {posts} posts")
    return Rate(posts, indexed - started, settled - started, worker_s, servers_s)
