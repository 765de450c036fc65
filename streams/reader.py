"""A consumer that reads from chosen offsets, as no member of a group."""

from collections.abc import Iterator, Mapping

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition

from goodword.config.kafka import Kafka
from goodword.domain.errors import UnavailableError
from streams.codec import Incoming
from streams.connection import REQUEST_TIMEOUT_S, client_options, kafka_faults
from streams.topics import Partition, topic_name, topics_by_name

_POLL_S = 1


class Reader:
    """A consumer for one thread. `group` is only where `commit` keeps its place."""

    def __init__(self, settings: Kafka, group: str | None = None) -> None:
        self._settings = settings
        self._topics = topics_by_name(settings)
        with kafka_faults(settings):
            self._consumer = KafkaConsumer(
                **client_options(settings),
                group_id=group,
                enable_auto_commit=False,
                auto_offset_reset="earliest",
                allow_auto_create_topics=False,
                session_timeout_ms=900 * REQUEST_TIMEOUT_S,
                # kafka-python sums them in Python, which would take most of the wall's time.
                check_crcs=False,
            )

    def start_at(self, offsets: Mapping[Partition, int]) -> None:
        self._consumer.assign([self._key(partition) for partition in offsets])
        for partition, offset in offsets.items():
            self._consumer.seek(self._key(partition), offset)

    def poll(self) -> list[Incoming]:
        """Fetch what has come, or nothing after a second."""
        with kafka_faults(self._settings):
            fetched = self._consumer.poll(timeout_ms=1000 * _POLL_S)
        return [Incoming.of(self._topics[each.topic], each) for own in fetched.values() for each in own]

    def between(self, partition: Partition, start: int, end: int) -> Iterator[Incoming]:
        """Read the messages that Kafka still has from `start` to just before `end`."""
        self.start_at({partition: start})
        idle_s = 0
        while start < end:
            messages = self.poll()
            yield from (message for message in messages if message.offset < end)
            with kafka_faults(self._settings):
                start = self._consumer.position(self._key(partition), timeout_ms=1000 * _POLL_S) or start
            idle_s = 0 if messages else idle_s + _POLL_S
            if idle_s > REQUEST_TIMEOUT_S:
                raise UnavailableError(f"Kafka at {self._settings.address} has stopped answering")

    def commit(self, partition: Partition, offset: int) -> None:
        with kafka_faults(self._settings):
            place = {self._key(partition): OffsetAndMetadata(offset, "", -1)}
            self._consumer.commit(place, timeout_ms=1000 * REQUEST_TIMEOUT_S)

    def close(self) -> None:
        self._consumer.close()

    def _key(self, partition: Partition) -> TopicPartition:
        return TopicPartition(topic_name(self._settings, partition.topic), partition.number)
