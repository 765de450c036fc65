"""The snapshots of brand-image and advocate scores. A brand has one partition, and so one writer."""

import time
from collections.abc import Collection, Sequence

from agents.stage import Context, Delivery, Stage
from goodword.pipeline.metrics import BATCH_SECONDS
from goodword.pipeline.snapshots import Snapshots
from streams.barrier import Barrier
from streams.messages import Records
from streams.topics import PIPELINE, Partition, Topic

# After a slow flush, rest this many times as long as it took: the more that gathers, the less each costs.
_REST_FACTOR = 4
# Once this many mentions have gathered and no more are on their way, a flush waits for nothing.
_BURST_MENTIONS = 1000


class Scoring(Stage[Records]):
    topic = Topic.EVENTS
    lanes = 2

    def __init__(self, context: Context, partitions: Collection[Partition]) -> None:
        super().__init__(context, partitions)
        self._snapshots = Snapshots(context.store)
        self._every_s = context.config.worker.snapshot_seconds
        self._due_s = time.monotonic() + self._every_s
        self._gathered = self._gathered_at_last_look = 0

    def take(self, deliveries: Sequence[Delivery[Records]]) -> None:
        if mentions := [each for *_, body in deliveries for each in (*body.mentions, *body.removed)]:
            self._snapshots.note(mentions)
            self._gathered += len(mentions)
            self.unsettled = True

    def tend(self) -> None:
        if self.unsettled and (time.monotonic() >= self._due_s or self._burst_is_over()):
            started_s = time.monotonic()
            self._snapshots.flush()
            self.unsettled, self._gathered = False, 0
            took_s = time.monotonic() - started_s
            BATCH_SECONDS.labels("snapshots").observe(took_s)
            self._due_s = time.monotonic() + max(self._every_s, _REST_FACTOR * took_s)

    def _burst_is_over(self) -> bool:
        has_paused = self._gathered == self._gathered_at_last_look
        self._gathered_at_last_look = self._gathered
        return (
            has_paused
            and self._gathered >= _BURST_MENTIONS
            and Barrier(self.context.admin, PIPELINE).passed()
        )
