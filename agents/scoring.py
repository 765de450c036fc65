"""Writes the scores down. A brand has one partition, and so one writer."""

from collections.abc import Collection, Sequence

from agents.stage import Context, Delivery, Stage
from goodword.pipeline.scores import ScoreWriter
from streams.barrier import Barrier
from streams.messages import Records
from streams.topics import PIPELINE, Partition, Topic

# Once this many mentions have gathered and no more are on their way, a flush waits for nothing.
_BURST_MENTIONS = 1000


class Scoring(Stage[Records]):
    topic = Topic.EVENTS

    def __init__(self, context: Context, partitions: Collection[Partition]) -> None:
        super().__init__(context, partitions)
        self._scores = ScoreWriter(context.store)
        self._gathered = self._gathered_at_last_look = 0

    def take(self, deliveries: Sequence[Delivery[Records]]) -> None:
        self._scores.note(record for delivery in deliveries for record in delivery.body.all)
        self._gathered += sum(len(delivery.body.mentions) for delivery in deliveries)
        self.unsettled = self._scores.is_behind

    def tend(self) -> None:
        self._scores.flush(None if self._burst_is_over() else self.context.config.worker.snapshot_seconds)
        self.unsettled = self._scores.is_behind
        if not self.unsettled:
            self._gathered = 0

    def _burst_is_over(self) -> bool:
        has_paused = self._gathered == self._gathered_at_last_look
        self._gathered_at_last_look = self._gathered
        return (
            has_paused
            and self._gathered >= _BURST_MENTIONS
            and Barrier(self.context.admin, PIPELINE).passed()
        )
