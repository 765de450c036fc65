"""Watches how far behind the workers are, which also shows whether Kafka can be reached."""

import threading
import time
from collections.abc import Callable, Sequence

from agents.liveness import BrokerLiveness
from agents.metrics import LAG
from goodword.domain.errors import UnavailableError
from streams.admin import Admin
from streams.codec import Outgoing, nudges
from streams.topics import Partition, Topic

_LOOKS_BEFORE_A_NUDGE = 3


class LagWatch:
    def __init__(
        self, admin: Admin, liveness: BrokerLiveness, send: Callable[[Sequence[Outgoing]], None]
    ) -> None:
        self._admin = admin
        self._liveness = liveness
        self._send = send
        # For each partition that lags: its committed offset, and how many times we have seen it there.
        self._standing: dict[Partition, tuple[int, int]] = {}

    def run(self, every_s: float, stopping: threading.Event) -> None:
        while not stopping.is_set():
            try:
                self._look()
            except UnavailableError:
                pass
            except Exception:
                # A look that is under way can find the producer, or the event loop, taken down.
                if not stopping.is_set():
                    raise
            stopping.wait(every_s)

    def _look(self) -> None:
        layout, committed = self._admin.layout(), self._admin.committed()
        ends = self._admin.ends([partition for topic in Topic for partition in layout.partitions(topic)])
        self._liveness.hear(time.monotonic())
        for topic in Topic:
            LAG.labels(topic).set(
                sum(ends[each] - committed.get(each, 0) for each in layout.partitions(topic))
            )

        standing = {}
        for partition, end in ends.items():
            if (offset := committed.get(partition, 0)) < end:
                was_at, looks = self._standing.get(partition, (offset, 0))
                standing[partition] = offset, (looks + 1 if was_at == offset else 1)
        # A partition can end in offsets that no worker is shown, such as a transaction's marker or messages
        # that have expired. Detection would wait for them until the next message came.
        self._send(nudges(each for each, (_, looks) in standing.items() if looks == _LOOKS_BEFORE_A_NUDGE))
        self._standing = standing
