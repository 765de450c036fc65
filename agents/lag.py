"""Measures how far behind the workers are, which also shows whether Kafka can be reached."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence

from agents.liveness import BrokerLiveness
from agents.metrics import LAG
from goodword.domain.errors import UnavailableError
from streams.admin import Admin
from streams.codec import Outgoing, nudges
from streams.topics import Partition, Topic

_CHECKS_BEFORE_A_NUDGE = 3


class LagMonitor:
    def __init__(
        self, admin: Admin, liveness: BrokerLiveness, send: Callable[[Sequence[Outgoing]], None]
    ) -> None:
        self._admin = admin
        self._liveness = liveness
        self._send = send
        # How many checks in a row have found a partition lagging at one offset.
        self._stalls = Counter[tuple[Partition, int]]()

    def run(self, every_s: float, stopping: threading.Event) -> None:
        while not stopping.is_set():
            try:
                self._check()
            except UnavailableError:
                pass
            except Exception:
                # A check that is under way can find the producer, or the event loop, taken down.
                if not stopping.is_set():
                    raise
            stopping.wait(every_s)

    def _check(self) -> None:
        layout, committed = self._admin.layout(), self._admin.committed()
        ends = self._admin.ends([partition for topic in Topic for partition in layout.partitions(topic)])
        self._liveness.update(time.monotonic())
        lags = {each: end - committed.get(each, 0) for each, end in ends.items()}
        for topic in Topic:
            LAG.labels(topic).set(sum(lags[each] for each in layout.partitions(topic)))
        places = ((each, committed.get(each, 0)) for each, lag in lags.items() if lag > 0)
        stalls = Counter({place: self._stalls[place] + 1 for place in places})
        # A partition can end in offsets that no worker is shown, such as a transaction's marker or messages
        # that have expired. Detection would wait for them until the next message came.
        self._send(nudges(each for (each, _), checks in stalls.items() if checks == _CHECKS_BEFORE_A_NUDGE))
        self._stalls = stalls
