"""Creates the topics, and asks Kafka about them and about the workers' progress."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from kafka import KafkaAdminClient, TopicPartition, errors
from kafka.admin import OffsetSpec

from goodword.config.kafka import Kafka
from goodword.domain.errors import GoodwordError, UnavailableError
from streams.connection import client_options, kafka_faults
from streams.topics import Layout, Partition, topic_name, topic_options, topics_by_name, worker_group

Offsets = dict[Partition, int]


class Admin:
    """A thread-safe admin client. Calls raise UnavailableError for a fault that may pass."""

    def __init__(self, settings: Kafka) -> None:
        self._settings = settings
        self._options = client_options(settings)
        self._topics = topics_by_name(settings)
        self._lock = threading.Lock()
        self._client: Any = None

    def create_topics(self) -> list[str]:
        """Create the topics that are missing, and return their names."""
        with self._connected() as client:
            missing = sorted(self._topics.keys() - client.list_topics())
            options = {name: topic_options(self._settings, self._topics[name]) for name in missing}
            if options:
                with suppress(errors.TopicAlreadyExistsError):  # someone else is doing the same
                    client.create_topics(options, wait_for_metadata=True)
        return missing

    def layout(self) -> Layout:
        with self._connected() as client:
            # Naming a topic here could make a broker create it.
            described = {topic["name"]: topic for topic in client.describe_topics()}
        if missing := sorted(self._topics.keys() - described.keys()):
            raise GoodwordError(f"Kafka has no topic {missing[0]}: run `python -m streams create-topics`")
        counts = {topic: len(described[name]["partitions"]) for name, topic in self._topics.items()}
        if not all(counts.values()):
            raise UnavailableError("Kafka's topics are not ready")
        return Layout(counts)

    def ends(self, partitions: Collection[Partition]) -> Offsets:
        """Get the offset that each partition's next message will have."""
        asked = {
            TopicPartition(topic_name(self._settings, each.topic), each.number): each for each in partitions
        }
        with self._connected() as client:
            found = client.list_partition_offsets(dict.fromkeys(asked, OffsetSpec.LATEST)) if asked else {}
        return {partition: found[key].offset for key, partition in asked.items()}

    def committed(self, group: str | None = None) -> Offsets:
        """Get the offsets of the workers or of another group. A partition never read is left out."""
        group = group or worker_group(self._settings)
        with self._connected() as client:
            found = client.list_group_offsets(group)[group]
        return {
            Partition(self._topics[key.topic], key.partition): value.offset
            for key, value in found.items()
            if key.topic in self._topics and value.offset >= 0
        }

    def has_workers(self) -> bool:
        group = worker_group(self._settings)
        with self._connected() as client:
            try:
                return bool(client.describe_groups([group])[group]["members"])
            except errors.GroupIdNotFoundError:
                return False

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            client.close()

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        with self._lock:
            try:
                with kafka_faults(self._settings):
                    self._client = self._client or KafkaAdminClient(**self._options)
                    yield self._client
            except UnavailableError:
                # A new client forgets which broker held what.
                self.close()
                raise
