"""The consumer loop of every agent: an offset is committed only when all before it is durable.

Faust's own acks can't promise that. It acks an event whose agent raised, and events that it skips in a
rebalance, and it commits past an event that is not acked. So the topics have `acks=False`.
"""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

from faust import StreamT
from faust.transport.utils import DefaultSchedulingStrategy
from faust.types import TP

from agents.assignment import PartitionAssignment, RevokedError
from agents.metrics import PARTITIONS
from agents.stage import Context, Stage
from goodword.domain.errors import GoodwordError
from streams.admin import Offsets
from streams.codec import Incoming
from streams.topics import Partition

log = logging.getLogger(__name__)

_TIMER_S = 0.25
_BATCH_BYTES = 512 * 1024


class BatchPerPartition(DefaultSchedulingStrategy):
    """Makes one event of all that was fetched from a partition, since Faust is slow for each event."""

    def iterate(self, records: Mapping[TP, list[Any]]) -> Iterator[tuple[TP, Any]]:
        return ((tp, replace(own[-1], key=None, value=Fetched(own))) for tp, own in records.items() if own)


class Fetched:
    """One partition's records, in a class that Faust does not know and so passes through unchanged."""

    def __init__(self, records: list[Any]) -> None:
        self.records = records
        self.size = sum(len(record.value or b"") for record in records)


def halt(error: BaseException) -> NoReturn:
    """End the process at once. If the error reached Faust, it would restart the agent and go on."""
    log.critical("goodword: %s", error, exc_info=None if isinstance(error, GoodwordError) else error)
    logging.shutdown()
    os._exit(1)


@contextmanager
def halting() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        halt(error)


class Runner:
    """Runs a stage in a thread of its own, so that a slow one holds up neither Faust nor the others."""

    def __init__(
        self,
        kind: type[Stage[Any]],
        context: Callable[[], Context],
        commit: Callable[[Offsets], Awaitable[bool]],
    ) -> None:
        self._kind, self._context, self._commit = kind, context, commit
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=kind.topic)
        self._busy = asyncio.Lock()
        self._assignment: PartitionAssignment | None = None

    async def consume(self, stream: StreamT[Any]) -> None:
        queue = stream.channel.queue  # type: ignore[attr-defined]
        async for first in stream:
            with halting():
                # Whatever is waiting joins the batch, so batches grow with the load and nothing lingers.
                batches, size = [first], first.size
                while size < _BATCH_BYTES and not queue.empty():
                    batches.append(queue.get_nowait().value)
                    size += batches[-1].size
                await self._work(partial(self._process, batches))

    async def run_timer(self) -> None:
        while True:
            await asyncio.sleep(_TIMER_S)
            with halting():
                await self._work(PartitionAssignment.on_timer)

    def assign(self, partitions: Collection[Partition]) -> None:
        own = sorted(partition for partition in partitions if partition.topic == self._kind.topic)
        self._assignment = PartitionAssignment(self._kind, self._context, own) if own else None
        PARTITIONS.labels(self._kind.topic).set(len(own))

    async def revoke(self) -> None:
        """Stop the stage, and return once it has, so that the next owner never works beside it."""
        assignment, self._assignment = self._assignment, None
        PARTITIONS.labels(self._kind.topic).set(0)
        if assignment:
            assignment.revoked.set()
        async with self._busy:
            if assignment:
                await self._in_thread(assignment.close)

    def _process(self, batches: Sequence[Fetched], assignment: PartitionAssignment) -> None:
        topic = self._kind.topic
        assignment.process([[Incoming.of(topic, record) for record in each.records] for each in batches])

    async def _work(self, job: Callable[[PartitionAssignment], None]) -> None:
        if assignment := self._assignment:
            async with self._busy:
                with suppress(RevokedError):
                    await self._in_thread(partial(job, assignment))
                    # A commit fails in a rebalance. The messages are then processed again, which is harmless.
                    if (offsets := assignment.safe_offsets()) and await self._commit(offsets):
                        assignment.note_commit(offsets)

    async def _in_thread(self, call: Callable[[], None]) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, call)
