"""The jobs that only one worker may do: delivery, retention and commands. The control topic has one owner."""

import logging
import math
import time
from collections.abc import Collection, Sequence
from contextlib import ExitStack

from msgspec.structs import replace

from agents.announcing import announce
from agents.stage import Context, Delivery, Stage
from goodword.domain.clock import now_ms
from goodword.domain.commands import Command, Forget, Handle
from goodword.domain.records import Lease
from goodword.notify.dispatcher import Dispatcher
from goodword.pipeline.commands import apply
from goodword.pipeline.forget import UnknownPersonError
from goodword.pipeline.retention import Retention
from goodword.store.leases import RENEW_EVERY_S
from streams.topics import Partition, Topic

log = logging.getLogger(__name__)

# Kafka chooses among the workers. This keeps `goodword watch` and restores off their store.
_LEASE = Lease(time_ms=0, holder="the cluster's workers", token="cluster")


class Coordinator(Stage[Command]):
    topic = Topic.CONTROL
    label = "notification"

    def __init__(self, context: Context, partitions: Collection[Partition]) -> None:
        super().__init__(context, partitions)
        self._in_charge = Partition(self.topic, 0) in partitions
        self._dispatcher: ExitStack | None = None
        self._retention = Retention(context.store, context.config)
        self._renewed_s = -math.inf

    def take(self, deliveries: Sequence[Delivery[Command]]) -> None:
        for *_, command in deliveries:
            try:
                news = apply(self.context.store, command)
            except UnknownPersonError:
                # Its message names people.
                log.warning("a name to forget means nobody, or several people: `goodword forget` lists them")
                continue
            if isinstance(command, Forget):
                log.info("Erased %d mentions by a forgotten author", len(news))
            elif isinstance(command, Handle) and not news:
                log.warning("no alert has the id %r", command.alert_id[:100])
            announce(self.context, news)

    def tend(self) -> None:
        store, config = self.context.store, self.context.config
        # A worker that is cut off is not told when another takes its place.
        if not self._in_charge or self.context.liveness.is_lost(time.monotonic()):
            self.close()
            return
        if time.monotonic() - self._renewed_s >= RENEW_EVERY_S:
            store.write([replace(_LEASE, time_ms=now_ms())])
            self._renewed_s = time.monotonic()
        if not self._dispatcher:
            self._dispatcher = ExitStack()
            self._dispatcher.enter_context(Dispatcher(store, config))
        self._retention.run_if_due()

    def close(self) -> None:
        if self._dispatcher:
            self._dispatcher.close()
            self._dispatcher = None
