"""Drains the outbox in the background. Run one courier for a store: two would each send everything."""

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
TIDY_EVERY_S = 60.0


class Dispatcher:
    """Entering starts delivery. Leaving makes a last attempt at what is due, for LAST_ATTEMPT_S at most.

    A message arrives once, unless its answer is lost or the process dies before the receipt is stored.
    """

    def __init__(self, store: Store, config: Config) -> None:
        """Raises GoodwordError for a route that can't work."""
        self._store = store
        self._lanes: list[ChannelWorker] = []
        for destination in destinations(config):
            # Here, so that a monitor with no destination never pays for importing an HTTP client.
            from goodword.notify import channel_worker as lane

            self._lanes.append(lane.ChannelWorker(store, config, destination))
        self._names = [each.name for each in self._lanes]
        self._leaving = threading.Event()
        self._deadline_s = 0.0
        self._thread = threading.Thread(target=self._run, name="courier", daemon=True)

    def wake(self) -> None:
        """Look at the outbox now. It never blocks, and never cuts short a wait that a failure began."""
        for lane in self._lanes:
            lane.wake()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._deadline_s = time.monotonic() + LAST_ATTEMPT_S
        self._leaving.set()
        for lane in self._lanes:
            lane.finish(self._deadline_s)
        # The thread does the waiting and the counting, so that a store that hangs can't hold us either.
        self._thread.join(LAST_ATTEMPT_S + 2)

    def _run(self) -> None:
        if not self._subscribe():
            return
        for lane in self._lanes:
            lane.start()
        self._tidy()
        while not self._leaving.wait(TIDY_EVERY_S):
            self._tidy()
        for lane in self._lanes:
            lane.join(max(0, self._deadline_s - time.monotonic()))
        if self._lanes and (staying := self._tidy()):
            log.warning("notices left in the outbox, for the next run to send: %d", staying)

    def _subscribe(self) -> bool:
        """False if we left before the store answered."""
        started_ms, delays = now_ms(), backoff()
        while True:
            last_try = self._leaving.is_set()
            try:
                outbox.subscribe(self._store, self._names, started_ms)
            except GoodwordError as error:
                log.warning("can't read the outbox: %s", error)
                if last_try:
                    return False
                self._leaving.wait(next(delays))
            else:
                return True

    def _tidy(self) -> int:
        """Returns how many notices are still owed, if the store can tell."""
        try:
            # With no destination, notices wait out their time for one that may be back after a restart.
            staying = outbox.clear_settled(self._store, self._names, now_ms()) if self._lanes else 0
            outbox.expire(self._store, now_ms())
        except GoodwordError as error:
            log.warning("can't tidy the outbox: %s", error)
            return 0
        return staying
