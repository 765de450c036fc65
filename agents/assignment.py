"""One stage's work from one rebalance to the next: each message in order, retried until done or rejected."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from typing import Any, TypeVar

from agents.metrics import DEAD_LETTERS, MESSAGES
from agents.stage import Context, Delivery, Stage
from goodword.domain.errors import BadRowError, GoodwordError
from goodword.domain.retry import retry_forever
from goodword.pipeline.metrics import BATCH_SECONDS
from streams.admin import Offsets
from streams.codec import Incoming, decode, encode, rejection
from streams.reader import Reader
from streams.topics import Partition, Topic

T = TypeVar("T")


class RevokedError(Exception):
    """The partitions are being given up, and the work in hand is left to their next owner."""


class PartitionAssignment:
    """A stage and its partitions' offsets. It is for one thread at a time, but any may set `revoked`."""

    def __init__(
        self, kind: type[Stage[Any]], context: Callable[[], Context], partitions: Collection[Partition]
    ) -> None:
        self.revoked = threading.Event()
        self._kind, self._context, self._partitions = kind, context, partitions
        self._stage: Stage[Any] | None = None
        # For each partition, the offset after the last message that was processed, and that was committed.
        self._processed: Offsets = {}
        self._committed: Offsets = {}
        self._rejected_in_a_row = 0
        self._fault: GoodwordError | None = None

    def process(self, batches: Sequence[Sequence[Incoming]]) -> None:
        """Process batches, each of one partition and in order. Those of others' partitions are skipped."""
        stage = self._open()
        processed = dict(self._processed)
        messages = [message for batch in batches for message in self._continued(batch, processed)]
        deliveries, rejections = self._decoded(messages)
        dead_letters = stage.context.layout.partition(Topic.DEAD_LETTERS)
        self._retry_forever(lambda: stage.context.send([encode(dead_letters, each) for each in rejections]))
        if deliveries:
            with BATCH_SECONDS.labels(self._kind.label or self._kind.__name__.lower()).time():
                self._retry_forever(lambda: stage.process(deliveries))
        self._processed = processed
        MESSAGES.labels(stage.topic).inc(len(messages))
        DEAD_LETTERS.labels(stage.topic).inc(len(rejections))

    def on_timer(self) -> None:
        self._retry_forever(self._open().on_timer)

    def safe_offsets(self) -> Offsets:
        """Give the offsets that have yet to be committed, and before which every effect is durable."""
        if self._stage is None or self._stage.is_behind:
            return {}
        return {
            each: offset for each, offset in self._processed.items() if offset > self._committed.get(each, 0)
        }

    def note_commit(self, offsets: Offsets) -> None:
        """Record a commit. Too many dead letters raise only now, so that a restart gets past them."""
        self._committed |= offsets
        if self._fault:
            raise self._fault

    def close(self) -> None:
        if self._stage:
            self._stage.close()

    def _open(self) -> Stage[Any]:
        if self._stage is None:
            context = self._retry_forever(self._context)
            committed = self._retry_forever(context.admin.committed)
            self._committed = {partition: committed.get(partition, 0) for partition in self._partitions}
            self._processed = dict(self._committed)
            self._stage = self._retry_forever(lambda: self._kind(context, self._partitions))
        return self._stage

    def _continued(self, batch: Sequence[Incoming], processed: Offsets) -> Iterator[Incoming]:
        """Skip the messages that Faust has repeated around a rebalance, and fetch those that it dropped."""
        partition, first, end = batch[0].partition, batch[0].offset, batch[-1].offset + 1
        start = processed.get(partition, end)
        if start < first:
            yield from self._retry_forever(lambda: self._fetch(partition, start, first))
        if start < end:
            yield from (message for message in batch if message.offset >= start)
            processed[partition] = end

    def _fetch(self, partition: Partition, start: int, end: int) -> list[Incoming]:
        with closing(Reader(self._context().config.kafka)) as reader:
            return list(reader.between(partition, start, end))

    def _decoded(self, messages: Sequence[Incoming]) -> tuple[list[Delivery[Any]], list[object]]:
        deliveries = []
        rejections: list[object] = []
        for message in messages:
            try:
                body = decode(message)
            except BadRowError as error:
                rejections.append(rejection(message, error))
                self._count_rejection(error)
            else:
                if body is not None:
                    deliveries.append(Delivery(message.partition, message.arrival_ms, body))
                    self._rejected_in_a_row = 0
        return deliveries, rejections

    def _count_rejection(self, error: BadRowError) -> None:
        self._rejected_in_a_row += 1
        if self._rejected_in_a_row == self._context().config.worker.most_rejected_in_a_row:
            self._fault = GoodwordError(
                f"{self._rejected_in_a_row:,} messages in a row on the {self._kind.topic} topic can't be "
                f"read ({error}): `python -m streams dead-letters` lists them"
            )

    def _retry_forever(self, call: Callable[[], T]) -> T:
        self._pause(0)
        return retry_forever(call, self._pause)

    def _pause(self, seconds: float) -> None:
        if self.revoked.wait(seconds):
            raise RevokedError
