"""A barrier, which tells when the workers have finished with all that was in Kafka at a moment."""

from collections import deque
from collections.abc import Iterable

from streams.admin import Admin, Offsets
from streams.topics import Topic


class Barrier:
    """Follows the messages that are in the first topic at the first call of `passed` through the others.

    A worker commits an offset only once the message's output is durable. So when the commits reach a
    topic's end as it was, all that came of those messages is before the next topic's end as it is now.
    That holds whichever worker has a partition, and whether it is busy, idle or dead.
    """

    def __init__(self, admin: Admin, topics: Iterable[Topic]) -> None:
        self._admin = admin
        self._topics = deque(topics)
        self._ends: Offsets | None = None

    def passed(self) -> bool:
        """Check without waiting for the workers. After an UnavailableError it can be called again."""
        while self._topics:
            if self._ends is None:
                self._ends = self._admin.ends(self._admin.layout().partitions(self._topics[0]))
            committed = self._admin.committed()
            if any(committed.get(partition, 0) < end for partition, end in self._ends.items()):
                return False
            self._topics.popleft()
            self._ends = None
        return True
