"""The interface of a stage: what an agent does apart from offsets and Faust, as plain, blocking code."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from agents.liveness import BrokerLiveness
from goodword.config import Config
from goodword.domain.records import Record
from goodword.nlp.model import Model
from goodword.store.base import Store
from streams.admin import Admin
from streams.codec import Outgoing, encode_by_key
from streams.messages import Records
from streams.topics import Layout, Partition, Topic

B = TypeVar("B")


class Context(NamedTuple):
    config: Config
    store: Store
    # Opens it on first use, so that the other stages can start while Triton is down.
    model: Callable[[], Model]
    admin: Admin
    layout: Layout
    liveness: BrokerLiveness
    # Returns once Kafka has all of the messages, or raises UnavailableError.
    send: Callable[[Sequence[Outgoing]], None]

    def announce(self, records: Sequence[Record], topic: Topic = Topic.EVENTS) -> None:
        """Send records to their brands' partitions, by default for the walls and for scoring."""
        self.send(encode_by_key(self.layout, topic, records, lambda it: getattr(it, "brand", ""), Records.of))


class Delivery(NamedTuple, Generic[B]):
    partition: Partition
    arrival_ms: int
    body: B


class Stage(ABC, Generic[B]):
    """One step on one topic. It lives from one rebalance to the next, so nothing in its memory is stale.

    Its methods are called one at a time, and again after an UnavailableError. Any other exception ends the
    process.
    """

    topic: ClassVar[Topic]
    # In the metrics, where that is not its own name.
    label: ClassVar[str | None] = None
    # While true, some effect of what was processed is only in memory, and so the offsets wait.
    is_behind = False

    def __init__(self, context: Context, partitions: Collection[Partition]) -> None:
        self.context, self.partitions = context, partitions
        # One worker at a time has a topic's first partition, and with it the jobs that only one may do.
        self.is_leader = Partition(self.topic, 0) in partitions
        self.open()

    def open(self) -> None:
        """Set up the stage's state."""

    @abstractmethod
    def process(self, deliveries: Sequence[Delivery[B]]) -> None:
        """Process messages. They are in order within each partition, and any may have come before."""

    def on_timer(self) -> None:
        """Do the work that needs no message. It is called a few times a second."""

    def close(self) -> None:
        """Stop any background work, before the partitions are given up."""
