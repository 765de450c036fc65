"""The snapshots of brand-image and advocate scores. A brand has one partition, and so one writer."""

import time
from collections.abc import Collection, Sequence

from agents.stage import Context, Delivery, Stage
from goodword.metrics import BATCH_SECONDS
from goodword.rollups.snapshots import Snapshots
from streams.messages import Records
from streams.topics import Partition, Topic

# After a slow flush, rest this many times as long as it took: the more that gathers, the less each costs.
_REST_FACTOR = 4
# Once the mentions have stopped for this long, there is nothing more to gather.
_QUIET_S = 1


class Scoring(Stage[Records]):
    topic = Topic.EVENTS

    def __init__(self, context: Context, partitions: Collection[Partition]) -> None:
        super().__init__(context, partitions)
        self._snapshots = Snapshots(context.store)
        self._every_s = context.config.worker.snapshot_seconds
        self._taken_s = self._flushed_s = time.monotonic()
        self._rest_s = 0.0

    def take(self, deliveries: Sequence[Delivery[Records]]) -> None:
        if mentions := [each for *_, body in deliveries for each in (*body.mentions, *body.removed)]:
            self._snapshots.note(mentions)
            self.unsettled, self._taken_s = True, time.monotonic()

    def tend(self) -> None:
        started_s = time.monotonic()
        rest_s = self._rest_s if started_s - self._taken_s < _QUIET_S else 0
        if self.unsettled and started_s - self._flushed_s >= max(self._every_s, rest_s):
            self._snapshots.flush()
            self.unsettled, self._flushed_s = False, time.monotonic()
            took_s = self._flushed_s - started_s
            BATCH_SECONDS.labels("snapshots").observe(took_s)
            self._rest_s = _REST_FACTOR * took_s
