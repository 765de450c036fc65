"""The one way in which an agent consumes: an offset is committed only when all before it is durable.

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

_TEND_S = 0.25
_BATCH_BYTES = 512 * 1024


class WholeRuns(DefaultSchedulingStrategy):
    """Makes one event of all that was fetched from a partition, since Faust is slow for each event."""

    def iterate(self, records: Mapping[TP, list[Any]]) -> Iterator[tuple[TP, Any]]:
        return ((tp, replace(run[-1], key=None, value=Run(run))) for tp, run in records.items() if run)


class Run:
    """Faust passes an object of a class that it does not know through unchanged."""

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
        self._kind = kind
        self._context = context
        self._commit = commit
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=kind.topic)
        self._busy = asyncio.Lock()
        self._assignment: PartitionAssignment | None = None

    async def consume(self, stream: StreamT[Any]) -> None:
        queue = stream.channel.queue  # type: ignore[attr-defined]
        async for first in stream:
            with halting():
                # Whatever is waiting joins the batch, so batches grow with the load and nothing lingers.
                runs, size = [first], first.size
                while size < _BATCH_BYTES and not queue.empty():
                    runs.append(queue.get_nowait().value)
                    size += runs[-1].size
                await self._work(partial(self._take, runs))

    async def keep_tending(self) -> None:
        while True:
            await asyncio.sleep(_TEND_S)
            with halting():
                await self._work(PartitionAssignment.tend)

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

    def _take(self, runs: Sequence[Run], assignment: PartitionAssignment) -> None:
        def messages(run: Run) -> list[Incoming]:
            partition = Partition(self._kind.topic, run.records[0].partition)
            return [Incoming.of(partition, record) for record in run.records]

        assignment.take(list(map(messages, runs)))

    async def _work(self, job: Callable[[PartitionAssignment], None]) -> None:
        if assignment := self._assignment:
            async with self._busy:
                with suppress(RevokedError):
                    await self._in_thread(partial(job, assignment))
                    # A commit fails in a rebalance. The messages are then taken again, which is harmless.
                    if (offsets := assignment.safe_offsets()) and await self._commit(offsets):
                        assignment.note_commit(offsets)

    async def _in_thread(self, call: Callable[[], None]) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, call)
