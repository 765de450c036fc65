"""A worker's Prometheus metrics, beside those in `goodword.pipeline.metrics`."""

import errno

from prometheus_client import Counter, Gauge, Histogram, start_http_server

from goodword.domain.errors import GoodwordError

MESSAGES = Counter("goodword_messages", "Kafka messages that this worker has taken", ["topic"])
DEAD_LETTERS = Counter("goodword_dead_letters", "Kafka messages that this worker has rejected", ["topic"])
MENTIONS = Counter("goodword_mentions_indexed", "Mentions that this worker has written to the store")
LATENCY = Histogram(
    "goodword_latency_seconds",
    "From the posts topic to the store, for the oldest post of each message of mentions",
    buckets=(0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 1800),
)
LAG = Gauge("goodword_lag_messages", "Messages that the workers together have yet to finish", ["topic"])
PARTITIONS = Gauge("goodword_partitions", "Partitions that this worker holds", ["topic"])
CLOSED_UNTIL = Gauge("goodword_closed_until_seconds", "Event time that detection has reached", ["partition"])

_PORTS_TRIED = 32


def serve_metrics(address: str) -> str:
    """Serve the metrics on the first free port from an address on, and return their URL."""
    host, _, first = address.rpartition(":")
    for port in range(int(first), int(first) + _PORTS_TRIED):
        try:
            server, _ = start_http_server(port, host.strip("[]"))
        except (OSError, OverflowError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                raise GoodwordError(f"can't serve metrics on {host}:{port}: {error}") from error
        else:
            return f"http://{host}:{server.server_port}/metrics"
    raise GoodwordError(f"no port is free from {address} on: set another worker.metrics_address")
