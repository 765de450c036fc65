"""Whether this worker has been in touch with Kafka. Pure: times of the monotonic clock go in."""

import math


class BrokerLiveness:
    def __init__(self, patience_s: float) -> None:
        self._patience_s = patience_s
        self._heard_s: float | None = None
        self._regained_s = -math.inf

    def hear(self, now_s: float) -> None:
        if self._heard_s is not None and self.is_lost(now_s):
            self._regained_s = now_s
        self._heard_s = now_s

    def is_lost(self, now_s: float) -> bool:
        return self._heard_s is None or now_s - self._heard_s > self._patience_s

    def has_held_for(self, duration_s: float, now_s: float) -> bool:
        """True too if it has never been lost."""
        return not self.is_lost(now_s) and now_s - self._regained_s >= duration_s
