"""The stage with the jobs that only one worker may do: commands, delivery, retention and the lease."""

import logging
import time
from collections.abc import Sequence

from agents.stage import Delivery, Stage
from goodword.domain.clock import now_ms
from goodword.domain.commands import Command, Forget, Handle
from goodword.domain.records import Lease
from goodword.notify.dispatcher import Dispatcher
from goodword.pipeline.commands import apply
from goodword.pipeline.forget import UnknownPersonError
from goodword.pipeline.retention import Retention
from goodword.store.leases import RENEW_EVERY_S
from streams.topics import Topic

log = logging.getLogger(__name__)


class Coordinator(Stage[Command]):
    topic = Topic.CONTROL
    label = "notification"

    def open(self) -> None:
        self._dispatcher: Dispatcher | None = None
        self._retention = Retention(self.context.store, self.context.config)
        self._renewed_s = float("-inf")

    def process(self, deliveries: Sequence[Delivery[Command]]) -> None:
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
            self.context.announce(news)

    def on_timer(self) -> None:
        store, config = self.context.store, self.context.config
        # A worker that is cut off is not told when another takes its place.
        if not self.is_leader or self.context.liveness.is_lost(time.monotonic()):
            self.close()
            return
        if time.monotonic() - self._renewed_s >= RENEW_EVERY_S:
            # Kafka chooses among the workers. This keeps `goodword watch` and restores off their store.
            store.write([Lease(time_ms=now_ms(), holder="the cluster's workers", token="cluster")])
            self._renewed_s = time.monotonic()
        if not self._dispatcher:
            self._dispatcher = Dispatcher(store, config).__enter__()
        self._retention.run_if_due()

    def close(self) -> None:
        if self._dispatcher:
            self._dispatcher.__exit__()
            self._dispatcher = None
