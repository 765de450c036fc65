"""Bulk writes to the store."""

from collections.abc import Sequence

from agents.announcing import announce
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

    def take(self, deliveries: Sequence[Delivery[Records]]) -> None:
        bodies = [delivery.body for delivery in deliveries]
        announce(self.context, commit(self.context.store, [record for body in bodies for record in body.all]))
        MENTIONS.inc(sum(len(body.mentions) for body in bodies))
        for body in bodies:
            if body.arrival_ms:
                LATENCY.observe(max(0, now_ms() - body.arrival_ms) / SECOND_MS)


class DeadLetterIndexing(Stage[Rejected]):
    """For `goodword export dead-letters`."""

    topic = Topic.DEAD_LETTERS

    def take(self, deliveries: Sequence[Delivery[Rejected]]) -> None:
        self.context.store.write([delivery.body.letter for delivery in deliveries])
        INPUTS.labels("rejected").inc(len(deliveries))
