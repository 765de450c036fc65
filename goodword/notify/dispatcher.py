"""Drains the outbox in the background. Run one dispatcher for a store: two would each send all."""

import logging
import threading
import time
from typing import TYPE_CHECKING, Self

from goodword.config import Config
from goodword.domain.clock import now_ms
from goodword.domain.errors import GoodwordError
from goodword.domain.retry import backoff
from goodword.notify import outbox
from goodword.notify.routing import destinations
from goodword.store.base import Store

if TYPE_CHECKING:
    from goodword.notify.channel_worker import ChannelWorker

log = logging.getLogger(__name__)

LAST_ATTEMPT_S = 15.0
CLEAN_UP_EVERY_S = 60.0


class Dispatcher:
    """A context manager that runs the workers. On exit they try for LAST_ATTEMPT_S more at most.

    A message arrives once, unless its response is lost or the process dies before the receipt is stored.
    """

    def __init__(self, store: Store, config: Config) -> None:
        """Build a worker for each destination, or raise GoodwordError for a route that can't work."""
        self._store = store
        self._workers: list[ChannelWorker] = []
        for destination in destinations(config):
            # Here, so that a monitor with no destination never pays for importing an HTTP client.
            from goodword.notify import channel_worker

            self._workers.append(channel_worker.ChannelWorker(store, config, destination))
        self._names = [worker.name for worker in self._workers]
        self._stopping = threading.Event()
        self._deadline_s = 0.0
        self._thread = threading.Thread(target=self._run, name="dispatcher", daemon=True)

    def wake(self) -> None:
        """Look at the outbox now. It never blocks, and never cuts short a wait that a failure began."""
        for worker in self._workers:
            worker.wake()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._deadline_s = time.monotonic() + LAST_ATTEMPT_S
        self._stopping.set()
        for worker in self._workers:
            worker.finish(self._deadline_s)
        # The thread does the waiting and the counting, so that a store that hangs can't hold us either.
        self._thread.join(LAST_ATTEMPT_S + 2)

    def _run(self) -> None:
        if not self._subscribe():
            return
        for worker in self._workers:
            worker.start()
        self._clean_up()
        while not self._stopping.wait(CLEAN_UP_EVERY_S):
            self._clean_up()
        for worker in self._workers:
            worker.join(max(0, self._deadline_s - time.monotonic()))
        if self._workers and (remaining := self._clean_up()):
            log.warning("notices left in the outbox, for the next run to send: %d", remaining)

    def _subscribe(self) -> bool:
        """Record the destinations, retrying. Return False if stopped before the store responded."""
        started_ms, delays = now_ms(), backoff()
        while True:
            last_try = self._stopping.is_set()
            try:
                outbox.subscribe(self._store, self._names, started_ms)
            except GoodwordError as error:
                log.warning("can't read the outbox: %s", error)
                if last_try:
                    return False
                self._stopping.wait(next(delays))
            else:
                return True

    def _clean_up(self) -> int:
        """Drop finished and expired records. Return how many notices remain, if the store can tell."""
        try:
            # With no destination, notices wait out their time for one that may be back after a restart.
            remaining = outbox.clear_settled(self._store, self._names, now_ms()) if self._workers else 0
            outbox.expire(self._store, now_ms())
        except GoodwordError as error:
            log.warning("can't tidy the outbox: %s", error)
            return 0
        return remaining
