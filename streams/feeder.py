"""Sends the sources' batches to Kafka."""

import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from operator import attrgetter

from goodword.domain.clock import now_ms
from goodword.domain.errors import UnavailableError
from goodword.domain.retry import retry_forever
from goodword.domain.sources import Watermark
from goodword.domain.times import HOUR_MS
from goodword.sources.batch import Batch
from streams.barrier import Barrier
from streams.codec import Outgoing, encode, encode_by_key, encode_watermark
from streams.messages import Posts, Records, Rejected
from streams.publisher import Publisher
from streams.topics import PIPELINE, Layout, Topic
from streams.watermarks import WatermarkEmitter

# An archive gets at most twice this far ahead of the workers, since live posts queue behind it.
_WINDOW_POSTS = 2048
_POLL_S = 0.05


def batch_messages(layout: Layout, batch: Batch, unticked: bool = False) -> list[Outgoing]:
    wrap = partial(Posts, unticked=unticked)
    messages = encode_by_key(layout, Topic.POSTS, batch.posts, attrgetter("key"), wrap)
    messages += [encode(layout.partition(Topic.DEAD_LETTERS), Rejected(each)) for each in batch.dead_letters]
    if batch.news:
        messages.append(encode(layout.partition(Topic.MENTIONS), Records.of(batch.news)))
    return messages


class Feeder:
    """Sends batches and watermarks, waiting out any outage. If it stops, `networks` are reported down."""

    def __init__(self, publisher: Publisher, networks: tuple[str, ...] = ()) -> None:
        self._publisher = publisher
        self._layout = publisher.layout
        self._emitter = WatermarkEmitter(f"feed {uuid.uuid4()}", networks)
        self._window: Barrier | None = None
        self._in_window = 0
        self.sent = self.skipped = self.rejected = 0

    def __enter__(self) -> None:
        pass

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        # Without a last watermark, detection would wait a while for more. After a failure it gets one try.
        messages = encode_watermark(self._layout, self._emitter.at_end(now_ms()))
        with suppress(UnavailableError):
            (self._publisher.send if error else self._send)(messages)

    def send(self, batch: Batch) -> None:
        """Send a batch, and return once Kafka has it."""
        if batch.posts:
            if max(batch.until_ms, batch.posts[-1].time_ms) < now_ms() - HOUR_MS:
                self._throttle(len(batch.posts))
            self._send_watermark(self._emitter.before_posts(now_ms()))
        self._send(batch_messages(self._layout, batch))
        self.sent += len(batch.posts)
        self.skipped += sum(batch.skipped.values())
        self.rejected += len(batch.dead_letters)
        self._send_watermark(self._emitter.after_batch(batch.until_ms, now_ms()))

    def _throttle(self, posts: int) -> None:
        self._in_window += posts
        if self._in_window >= _WINDOW_POSTS:
            admin = self._publisher.admin
            while (
                self._window and not retry_forever(self._window.passed) and retry_forever(admin.has_workers)
            ):
                self._send_watermark(self._emitter.before_posts(now_ms()))
                time.sleep(_POLL_S)
            self._window, self._in_window = Barrier(admin, PIPELINE), 0
            retry_forever(self._window.passed)

    def _send_watermark(self, watermark: Watermark | None) -> None:
        self._send(encode_watermark(self._layout, watermark))

    def _send(self, messages: Sequence[Outgoing]) -> None:
        retry_forever(lambda: self._publisher.send(messages))
