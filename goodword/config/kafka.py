"""The `[kafka]` table. Credentials come only from the environment."""

from typing import Annotated, Literal

from msgspec import Meta

from goodword.config.section import Section

Count = Annotated[int, Meta(ge=1, le=1024)]


class Kafka(Section, frozen=True, kw_only=True):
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

    tls: bool = False
    # PEM files. Naming any of them turns TLS on.
    ca_file: str | None = None
    certificate_file: str | None = None
    key_file: str | None = None
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None

    def __post_init__(self) -> None:
        if bool(self.certificate_file) != bool(self.key_file):
            raise ValueError("certificate_file and key_file go together")
