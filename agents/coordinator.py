"""The jobs that only one worker may do: delivery, retention and controls. The control topic has one owner."""

import logging
import math
import time
from collections.abc import Collection, Sequence
from contextlib import ExitStack

from agents.announcing import announce, announce_amended
from agents.stage import Context, Delivery, Stage
from goodword.domain.clock import now_ms
from goodword.domain.times import HOUR_MS
from goodword.notify.dispatcher import Dispatcher
from goodword.pipeline.commands import Amend, Command, Forget, amend_mention, forget, handle
from goodword.pipeline.retention import expire_old_records
from goodword.store.leases import RENEW_EVERY_S, Lease, renew
from streams.topics import Partition, Topic

log = logging.getLogger(__name__)

# Kafka chooses among the workers. This keeps `goodword watch` and restores off their store.
_CLAIM = Lease(key="cluster", time_ms=0, holder="the cluster's workers", granted=True)


class Coordinator(Stage[Command]):
    topic = Topic.CONTROL

    def __init__(self, context: Context, partitions: Collection[Partition]) -> None:
        super().__init__(context, partitions)
        self._in_charge = Partition(self.topic, 0) in partitions
        self._dispatcher: ExitStack | None = None
        self._expired_ms = 0
        self._claimed_s = -math.inf

    def take(self, deliveries: Sequence[Delivery[Command]]) -> None:
        for *_, control in deliveries:
            if isinstance(control, Forget):
                log.info("Erased %d mentions by a forgotten author", forget(self.context.store, control))
            elif isinstance(control, Amend):
                announce_amended(self.context, amend_mention(self.context.store, control))
            elif alerts := handle(self.context.store, control):
                announce(self.context, alerts=alerts)
            else:
                log.warning("no alert has the id %r", control.alert_id[:100])

    def tend(self) -> None:
        store, config = self.context.store, self.context.config
        # A worker that is cut off is not told when another takes its place.
        if not self._in_charge or self.context.contact.is_lost(time.monotonic()):
            self.close()
            return
        if time.monotonic() - self._claimed_s >= RENEW_EVERY_S:
            renew(store, _CLAIM)
            self._claimed_s = time.monotonic()
        if not self._dispatcher:
            self._dispatcher = ExitStack()
            self._dispatcher.enter_context(Dispatcher(store, config))
        if now_ms() - self._expired_ms > HOUR_MS:
            expire_old_records(store, config, now_ms())
            self._expired_ms = now_ms()

    def close(self) -> None:
        if self._dispatcher:
            self._dispatcher.close()
            self._dispatcher = None
