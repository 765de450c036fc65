"""What an agent does, apart from Kafka's offsets and Faust: plain, blocking code."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from agents.liveness import BrokerLiveness
from goodword.config import Config
from goodword.nlp.model import Model
from goodword.store.base import Store
from streams.admin import Admin
from streams.codec import Outgoing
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


class Delivery(NamedTuple, Generic[B]):
    partition: Partition
    arrival_ms: int
    body: B


class Stage(ABC, Generic[B]):
    """One step on one topic. It lives from one rebalance to the next, so nothing in its memory is stale.

    Its methods and its constructor are called one at a time, and again after an UnavailableError. Any other
    exception ends the process.
    """

    topic: ClassVar[Topic]
    # In the metrics, where that is not its own name.
    label: ClassVar[str | None] = None
    # While true, some effect of what was taken is only in memory, and so the offsets wait.
    unsettled = False

    def __init__(self, context: Context, partitions: Collection[Partition]) -> None:
        self.context = context

    @abstractmethod
    def take(self, deliveries: Sequence[Delivery[B]]) -> None:
        """Take messages. They are in order within each partition, and any may have been taken before."""

    def tend(self) -> None:
        """Called a few times a second, with or without messages."""

    def close(self) -> None:
        """The partitions are about to be given up."""
