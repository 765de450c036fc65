"""The topics, their names, and which partition a key belongs to."""

import zlib
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from goodword.config.kafka import Kafka
from goodword.domain.times import HOUR_MS

# Room for a dead letter that holds the largest post, and the start of it again as text.
MAX_MESSAGE_BYTES = 4 * 2**20


class Topic(StrEnum):
    POSTS = "posts"
    CONVERSATIONS = "conversations"
    MENTIONS = "mentions"
    EVENTS = "events"
    TICKS = "ticks"
    CONTROL = "control"
    DEAD_LETTERS = "dead-letters"


# The topics that a post passes, in order, before its mentions are in the store.
PIPELINE = (Topic.POSTS, Topic.CONVERSATIONS, Topic.MENTIONS)


class Partition(NamedTuple):
    topic: Topic
    number: int


def topic_name(settings: Kafka, topic: Topic) -> str:
    return f"{settings.prefix}-{topic}"


def topics_by_name(settings: Kafka) -> dict[str, Topic]:
    return {topic_name(settings, topic): topic for topic in Topic}


def worker_group(settings: Kafka) -> str:
    return f"{settings.prefix}-workers"


def topic_options(settings: Kafka, topic: Topic) -> dict[str, object]:
    """Give the options that a topic is created with."""
    partitions = (
        dict.fromkeys(PIPELINE, settings.partitions)
        | dict.fromkeys((Topic.EVENTS, Topic.TICKS), settings.brand_partitions)
    ).get(topic, 1)
    retention_ms = settings.retention_hours * HOUR_MS
    return {
        "num_partitions": partitions,
        "replication_factor": settings.replicas or -1,
        "configs": {
            "cleanup.policy": "delete",
            "retention.ms": str(retention_ms),
            # Only a closed segment is deleted, and by default one stays open for a week.
            "segment.ms": str(retention_ms // 4),
            # A post's arrival, which is then the same each time that it is read, and no producer's to choose.
            "message.timestamp.type": "LogAppendTime",
            "max.message.bytes": str(MAX_MESSAGE_BYTES),
        },
    }


class Layout:
    """The number of partitions of each topic."""

    def __init__(self, counts: Mapping[Topic, int]) -> None:
        self._counts = counts

    def partitions(self, topic: Topic) -> list[Partition]:
        return [Partition(topic, number) for number in range(self._counts[topic])]

    def partition(self, topic: Topic, key: str = "") -> Partition:
        return Partition(topic, zlib.crc32(key.encode()) % self._counts[topic])
