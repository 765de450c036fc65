"""The stages that write to the store in bulk."""

from collections.abc import Sequence

from agents.metrics import LATENCY, MENTIONS
from agents.stage import Delivery, Stage
from goodword.domain.clock import now_ms
from goodword.domain.times import SECOND_MS
from goodword.pipeline.commit import commit
from goodword.pipeline.metrics import INPUTS
from streams.messages import Records, Rejected
from streams.topics import Topic


class Indexing(Stage[Records]):
    topic = Topic.MENTIONS

    def process(self, deliveries: Sequence[Delivery[Records]]) -> None:
        bodies = [delivery.body for delivery in deliveries]
        self.context.announce(commit(self.context.store, [record for body in bodies for record in body.all]))
        MENTIONS.inc(sum(len(body.mentions) for body in bodies))
        for body in bodies:
            if body.arrival_ms:
                LATENCY.observe(max(0, now_ms() - body.arrival_ms) / SECOND_MS)


class DeadLetterIndexing(Stage[Rejected]):
    """Stores the dead letters, for `goodword export dead-letters`."""

    topic = Topic.DEAD_LETTERS

    def process(self, deliveries: Sequence[Delivery[Rejected]]) -> None:
        self.context.store.write([delivery.body.letter for delivery in deliveries])
        INPUTS.labels("rejected").inc(len(deliveries))
