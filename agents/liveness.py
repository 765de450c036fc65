"""Tracks whether this worker can reach Kafka. It is pure: times of the monotonic clock go in."""

import math


class BrokerLiveness:
    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._last_seen_s: float | None = None
        self._regained_s = -math.inf

    def update(self, now_s: float) -> None:
        if self._last_seen_s is not None and self.is_lost(now_s):
            self._regained_s = now_s
        self._last_seen_s = now_s

    def is_lost(self, now_s: float) -> bool:
        return self._last_seen_s is None or now_s - self._last_seen_s > self._timeout_s

    def has_held_for(self, duration_s: float, now_s: float) -> bool:
        """Say whether Kafka has been in reach for so long, or ever since the start."""
        return not self.is_lost(now_s) and now_s - self._regained_s >= duration_s
