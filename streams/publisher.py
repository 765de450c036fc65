"""The producer of every process but a worker."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from kafka import KafkaProducer, errors

from goodword.config.kafka import Kafka
from goodword.domain.commands import Command
from streams.admin import Admin
from streams.codec import Outgoing, encode
from streams.connection import REQUEST_TIMEOUT_S, client_options, kafka_faults
from streams.topics import MAX_MESSAGE_BYTES, Topic, topic_name


class Publisher:
    """A thread-safe producer, with an admin client and the topics' layout."""

    def __init__(self, settings: Kafka) -> None:
        self._settings = settings
        self.admin = Admin(settings)
        self.layout = self.admin.layout()
        with kafka_faults(settings):
            self._producer = KafkaProducer(
                **client_options(settings),
                acks="all",
                # A repeat is harmless here, and with one request at a time it can't change the order.
                enable_idempotence=False,
                max_in_flight_requests_per_connection=1,
                max_request_size=MAX_MESSAGE_BYTES,
                max_block_ms=1000 * REQUEST_TIMEOUT_S,
                delivery_timeout_ms=1500 * REQUEST_TIMEOUT_S,
                allow_auto_create_topics=False,
            )

    def send(self, messages: Sequence[Outgoing]) -> None:
        """Send messages and wait until Kafka has them. After an UnavailableError, any may have arrived."""
        with kafka_faults(self._settings):
            deliveries = [
                self._producer.send(
                    topic_name(self._settings, message.partition.topic),
                    message.value,
                    # The client refuses a message with neither key nor value.
                    key=b"" if message.value is None else None,
                    headers=message.headers,
                    partition=message.partition.number,
                )
                for message in messages
            ]
            for delivery in deliveries:
                delivery.get(timeout=2 * REQUEST_TIMEOUT_S)

    def send_command(self, command: Command) -> None:
        self.send([encode(self.layout.partition(Topic.CONTROL), command)])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Whatever is still unsent has already failed its caller.
        with suppress(errors.KafkaError):
            self._producer.close(timeout=1)
        self.admin.close()
