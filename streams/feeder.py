"""Batches from the sources into Kafka."""

import time
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from operator import attrgetter

from goodword.domain.clock import now_ms
from goodword.domain.errors import UnavailableError
from goodword.domain.retry import retry_forever
from goodword.domain.sources import Watermark
from goodword.domain.times import HOUR_MS
from goodword.sources.batch import Batch
from streams.barrier import Barrier
from streams.codec import Outgoing, encode, encode_spread
from streams.messages import Posts, Records, Rejected
from streams.publisher import Publisher
from streams.topics import PIPELINE, Layout, Topic
from streams.watermarks import WatermarkEmitter

# An archive gets at most twice this far ahead of the workers, since live posts queue behind it.
_WINDOW_POSTS = 2048
_POLL_S = 0.05


def batch_messages(layout: Layout, batch: Batch, unticked: bool = False) -> list[Outgoing]:
    spread = layout.spread(Topic.POSTS, batch.posts, attrgetter("key"))
    messages = encode_spread(spread, lambda some: Posts(some, unticked=unticked))
    messages += [encode(layout.partition(Topic.DEAD_LETTERS), Rejected(each)) for each in batch.dead_letters]
    if batch.news:
        messages.append(encode(layout.partition(Topic.MENTIONS), Records.of(batch.news)))
    return messages


class Feeder:
    """Outlasts an outage of Kafka, while the sources wait. If it stops, `networks` are reported down."""

    def __init__(self, publisher: Publisher, networks: tuple[str, ...] = ()) -> None:
        self._publisher = publisher
        self._layout = publisher.layout
        self._emitter = WatermarkEmitter(f"feed {uuid.uuid4()}", networks)
        self._window: Barrier | None = None
        self._in_window = 0
        self.sent = 0
        self.skipped = 0
        self.rejected = 0

    def feed(self, batches: Iterable[Batch]) -> None:
        """Returns once Kafka has everything."""
        try:
            for batch in batches:
                self._take(batch)
        except BaseException:
            # Without this, detection would wait a while for the rest. It gets one try.
            with suppress(UnavailableError):
                self._publisher.send(self._watermarks(self._emitter.at_end(now_ms())))
            raise
        self._send(self._watermarks(self._emitter.at_end(now_ms())))

    def _take(self, batch: Batch) -> None:
        if batch.posts:
            if max(batch.until_ms, batch.posts[-1].time_ms) < now_ms() - HOUR_MS:
                self._keep_pace(len(batch.posts))
            self._send(self._watermarks(self._emitter.before_posts(now_ms())))
        self._send(batch_messages(self._layout, batch))
        self.sent += len(batch.posts)
        self.skipped += sum(batch.skipped.values())
        self.rejected += len(batch.dead_letters)
        self._send(self._watermarks(self._emitter.after_batch(batch.until_ms, now_ms())))

    def _keep_pace(self, posts: int) -> None:
        self._in_window += posts
        if self._in_window >= _WINDOW_POSTS:
            admin = self._publisher.admin
            while (
                self._window and not retry_forever(self._window.passed) and retry_forever(admin.has_workers)
            ):
                self._send(self._watermarks(self._emitter.before_posts(now_ms())))
                time.sleep(_POLL_S)
            self._window, self._in_window = Barrier(admin, PIPELINE), 0
            retry_forever(self._window.passed)

    def _watermarks(self, watermark: Watermark | None) -> list[Outgoing]:
        return [
            encode(partition, watermark) for partition in self._layout.partitions(Topic.TICKS) if watermark
        ]

    def _send(self, messages: Sequence[Outgoing]) -> None:
        retry_forever(lambda: self._publisher.send(messages))
