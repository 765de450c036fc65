"""Sends one destination's notices in order, on a thread of its own so that it delays no other."""

import logging
import math
import threading
import time
from collections.abc import Callable
from datetime import date
from functools import partial

from prometheus_client import Counter

from goodword.config import Config
from goodword.domain.alerts import Notice
from goodword.domain.clock import now_ms
from goodword.domain.deliveries import DeliveryOutcome, Receipt
from goodword.domain.errors import GoodwordError
from goodword.domain.retry import backoff
from goodword.notify import outbox
from goodword.notify.digest import day_due, digest_key, digest_notification
from goodword.notify.notification import Notification, notification_of
from goodword.notify.routing import Destination
from goodword.notify.sender import RefusedError, TryLaterError, send
from goodword.store.base import Store

log = logging.getLogger(__name__)

POLL_S = 1.0
# Slack takes one message a second.
MIN_INTERVAL_S = 1.0

SENT = Counter("goodword_messages_sent", "Messages that a destination took", ["destination"])
FAILED = Counter("goodword_messages_failed", "Attempts to send that failed", ["destination", "failure"])


class ChannelWorker(threading.Thread):
    def __init__(self, store: Store, config: Config, destination: Destination) -> None:
        # A daemon, so that a destination that never responds can't keep the process alive.
        super().__init__(name=destination.name, daemon=True)
        self._store, self._config, self._destination = store, config, destination
        self._woken, self._finishing = threading.Event(), threading.Event()
        # Both by the monotonic clock.
        self._deadline_s = math.inf
        self._next_send_s = -math.inf
        self._unsaved: Receipt | None = None
        self._delays = backoff(MIN_INTERVAL_S)
        self._last_error: str | None = None
        self._sent = SENT.labels(self.name)
        self._failed = {failure: FAILED.labels(self.name, failure) for failure in ("temporary", "permanent")}

    def wake(self) -> None:
        self._woken.set()

    def finish(self, deadline_s: float) -> None:
        """Ask for one last round, which starts no message after the deadline."""
        self._deadline_s = deadline_s
        self._finishing.set()
        self._woken.set()

    def run(self) -> None:
        while True:
            self._woken.clear()
            last_round = self._finishing.is_set()
            try:
                self._drain()
            except _DeadlineError:
                return
            except Exception as error:  # Whatever it is, the next alert still needs this thread.
                self._report(error)
                asked_to_wait = isinstance(error, TryLaterError) and error.retry_after_s
                if last_round and not asked_to_wait:
                    return
                self._finishing.wait(next(self._delays))
            else:
                self._recover()
                if last_round:
                    return
                self._woken.wait(POLL_S)

    def _report(self, error: Exception) -> None:
        # Once for each fault, and not for each of an outage's many attempts.
        if str(error) != self._last_error:
            unexpected = not isinstance(error, TryLaterError | GoodwordError)
            log.warning("%s: can't deliver, and will keep trying: %s", self.name, error, exc_info=unexpected)
        self._last_error = str(error)

    def _recover(self) -> None:
        if self._last_error is not None:
            log.info("%s: delivery has resumed", self.name)
            self._last_error, self._delays = None, backoff(MIN_INTERVAL_S)

    def _drain(self) -> None:
        if self._unsaved:
            self._save(self._unsaved)
        for notice in outbox.waiting(self._store, self.name, now_ms()):
            outcome = (
                self._deliver(partial(self._notification_of, notice)) if self._is_due(notice) else "skipped"
            )
            self._save(outbox.receipt_for(self.name, notice, outcome, now_ms()))
        if self._destination.wants_digest() and (day := day_due(self._config.delivery, now_ms())):
            key = outbox.receipt_key(self.name, digest_key(day))
            if not self._store.receipts.one(key):
                outcome = self._deliver(partial(self._digest_of, day))
                self._save(Receipt(key=key, time_ms=now_ms(), outcome=outcome))

    def _is_due(self, notice: Notice) -> bool:
        if notice.change == "resolved":
            return outbox.awaits_resolution(self._store, self.name, notice)
        return self._destination.wants(notice, self._config)

    def _notification_of(self, notice: Notice) -> Notification | None:
        """Build the notice's notification, or return None if someone has silenced it."""
        for handling in self._store.handlings.get([notice.alert.key] if notice.alert else []).values():
            if handling.muted or (handling.acknowledged and notice.change == "escalated"):
                return None
        return notification_of(self._store, notice, self._config.wall)

    def _digest_of(self, day: date) -> Notification:
        return digest_notification(self._store, self._config, self._destination.wants_digest, day, now_ms())

    def _deliver(self, compose: Callable[[], Notification | None]) -> DeliveryOutcome:
        # The wait may be long, so the notification is composed after it.
        self._await_rate_limit()
        try:
            if (notification := compose()) is None:
                return "skipped"
            try:
                send(self._destination, notification, self._config.delivery.zone())
            finally:
                self._next_send_s = time.monotonic() + MIN_INTERVAL_S
        except TryLaterError as error:
            self._failed["temporary"].inc()
            self._next_send_s = max(self._next_send_s, time.monotonic() + error.retry_after_s)
            raise
        except GoodwordError:
            raise
        except Exception as error:
            # A message that we can't format is dropped too, or it would hold up all those behind it.
            self._failed["permanent"].inc()
            message = "%s: a message failed for good, and won't be retried: %s"
            log.error(message, self.name, error, exc_info=not isinstance(error, RefusedError))
            return "refused"
        self._sent.inc()
        self._recover()
        return "sent"

    def _await_rate_limit(self) -> None:
        self._finishing.wait(max(0, self._next_send_s - time.monotonic()))
        if max(self._next_send_s, time.monotonic()) > self._deadline_s:
            raise _DeadlineError
        time.sleep(max(0, self._next_send_s - time.monotonic()))

    def _save(self, receipt: Receipt) -> None:
        # Held until the store takes it, so that an outage of the store sends nothing twice.
        self._unsaved = receipt
        self._store.write([receipt])
        self._unsaved = None


class _DeadlineError(Exception):
    """The worker is finishing, and its next send would come after the deadline."""
