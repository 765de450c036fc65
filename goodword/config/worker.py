"""The `[worker]` table: a cluster's Faust workers."""

from typing import Annotated

from msgspec import Meta

from goodword.config.section import Section


class Worker(Section, frozen=True, kw_only=True):
    # Where Prometheus scrapes. If the port is taken, as by another worker, the next free one is used.
    metrics_address: Annotated[str, Meta(pattern=r"^[^\s/]+:\d{1,5}\Z")] = "127.0.0.1:9377"
    # How long a worker may be silent before the others take its partitions.
    session_seconds: Annotated[int, Meta(ge=6, le=90)] = 20
    # How often the scores that Kibana shows are brought up to date.
    snapshot_seconds: Annotated[float, Meta(gt=0, le=3600)] = 10
    most_rejected_in_a_row: Annotated[int, Meta(ge=1)] = 1000
