"""The `[elasticsearch]` table. Credentials come only from the environment."""

from typing import Annotated

from msgspec import Meta

from goodword.config.section import Section

Prefix = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9_.-]*\Z", max_length=100)]


class Elasticsearch(Section, frozen=True, kw_only=True):
    url: str | None = None
    # Each collection is the index PREFIX-COLLECTION.
    prefix: Prefix = "goodword"
    # A PEM file of the authorities to trust, in place of the public ones.
    ca_file: str | None = None
    # The mentions index gets this many when it is created.
    shards: Annotated[int, Meta(ge=1, le=1024)] = 1
    timeout_seconds: Annotated[float, Meta(gt=0)] = 30
    # How long a request is tried again after a fault that may pass.
    retry_seconds: Annotated[float, Meta(ge=0)] = 5
