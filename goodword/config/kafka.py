"""The `[kafka]` table. Credentials come only from the environment."""

from typing import Annotated, Literal

from msgspec import Meta

from goodword.config.tls import Tls

Count = Annotated[int, Meta(ge=1, le=1024)]


class Kafka(Tls, frozen=True, kw_only=True):
    # One or more brokers, as host:port,host:port.
    address: Annotated[str, Meta(pattern=r"^[^\s,/]+:\d{1,5}(,[^\s,/]+:\d{1,5})*\Z")] = "127.0.0.1:9092"
    # Each topic is PREFIX-NAME, and the workers' consumer group is PREFIX-workers.
    prefix: Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*\Z", max_length=100)] = "goodword"

    # These four count when the topics are created.
    partitions: Count = 6
    brand_partitions: Count = 2
    # By default, the broker's own setting.
    replicas: Count | None = None
    retention_hours: Annotated[int, Meta(ge=1)] = 72

    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None
