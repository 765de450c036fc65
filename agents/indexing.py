"""Bulk writes to the store."""

from collections.abc import Sequence

from agents.announcing import announce, announce_amended, announce_removal
from agents.metrics import LATENCY, MENTIONS
from agents.stage import Delivery, Stage
from goodword.domain.clock import now_ms
from goodword.domain.times import SECOND_MS
from goodword.pipeline.amendments import amend
from goodword.pipeline.erase import drop_void
from goodword.pipeline.metrics import INPUTS
from streams.messages import Records, Rejected
from streams.topics import Topic


class Indexing(Stage[Records]):
    topic = Topic.MENTIONS
    lanes = 2

    def take(self, deliveries: Sequence[Delivery[Records]]) -> None:
        bodies = [delivery.body for delivery in deliveries]
        removed = [each for body in bodies for each in body.removed]
        self.context.store.write([record for body in bodies for record in body.all], removed)
        announce_removal(self.context, removed)
        mentions = drop_void(self.context.store, [each for body in bodies for each in body.mentions])
        announce(self.context, mentions, sources=[each for body in bodies for each in body.sources])
        announce_amended(self.context, amend(self.context.store, mentions))
        MENTIONS.inc(len(mentions))
        for body in bodies:
            if body.arrival_ms:
                LATENCY.observe(max(0, now_ms() - body.arrival_ms) / SECOND_MS)


class DeadLetterIndexing(Stage[Rejected]):
    """For `goodword export dead-letters`."""

    topic = Topic.DEAD_LETTERS

    def take(self, deliveries: Sequence[Delivery[Rejected]]) -> None:
        self.context.store.write([delivery.body.letter for delivery in deliveries])
        INPUTS.labels("rejected").inc(len(deliveries))
