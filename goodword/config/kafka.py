"""The `[kafka]` table."""

from goodword.config.section import Section


class Kafka(Section, frozen=True, kw_only=True):
    address: str = "127.0.0.1:9092"
