"""The stage that writes the scores down. A brand has one partition, and so one writer."""

from collections.abc import Sequence

from agents.stage import Delivery, Stage
from goodword.pipeline.scores import ScoreWriter
from streams.barrier import Barrier
from streams.messages import Records
from streams.topics import PIPELINE, Topic

# Once this many mentions have gathered and no more are on their way, a flush waits for nothing.
_BURST_MENTIONS = 1000


class Scoring(Stage[Records]):
    topic = Topic.EVENTS

    def open(self) -> None:
        self._scores = ScoreWriter(self.context.store)
        self._mentions = self._mentions_at_last_timer = 0

    def process(self, deliveries: Sequence[Delivery[Records]]) -> None:
        self._scores.note(record for delivery in deliveries for record in delivery.body.all)
        self._mentions += sum(len(delivery.body.mentions) for delivery in deliveries)
        self.is_behind = self._scores.is_behind

    def on_timer(self) -> None:
        has_paused = self._mentions == self._mentions_at_last_timer >= _BURST_MENTIONS
        at_once = has_paused and Barrier(self.context.admin, PIPELINE).passed()
        self._scores.flush(None if at_once else self.context.config.worker.snapshot_seconds)
        self.is_behind = self._scores.is_behind
        self._mentions = self._mentions_at_last_timer = self._mentions if self.is_behind else 0
