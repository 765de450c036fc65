"""Translates our settings into Faust's."""

from pathlib import Path
from typing import Any

import faust

from agents.runner import BatchPerPartition
from goodword.config import Config
from goodword.config.kafka import Kafka
from streams.connection import REQUEST_TIMEOUT_S, login, tls_context
from streams.topics import MAX_MESSAGE_BYTES


def _credentials(settings: Kafka) -> faust.SASLCredentials | faust.SSLCredentials | None:
    tls = tls_context(settings)
    if found := login(settings):
        mechanism, user, password = found
        return faust.SASLCredentials(username=user, password=password, mechanism=mechanism, ssl_context=tls)
    return faust.SSLCredentials(tls) if tls else None


def faust_settings(config: Config) -> dict[str, Any]:
    return {
        "broker": [f"kafka://{broker}" for broker in config.kafka.address.split(",")],
        "broker_credentials": _credentials(config.kafka),
        "broker_session_timeout": config.worker.session_seconds,
        # A rebalance is learned of from a heartbeat.
        "broker_heartbeat_interval": 1,
        # Faust wants a folder, and nothing is kept there.
        "datadir": Path(config.data, "faust"),
        "ConsumerScheduler": BatchPerPartition,
        # A stage has at most this many batches waiting, each of about this size.
        "stream_buffer_maxsize": 64,
        "consumer_max_fetch_size": 256 * 1024,
        "stream_wait_empty": False,
        "producer_max_request_size": MAX_MESSAGE_BYTES,
        "producer_request_timeout": REQUEST_TIMEOUT_S,
        "topic_allow_declare": False,
        "topic_disable_leader": True,
        # With no standbys, partitions are dealt out in turn, so each topic spreads over the workers.
        "table_standby_replicas": 0,
        "worker_redirect_stdouts": False,
    }
