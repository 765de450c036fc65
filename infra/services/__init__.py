"""Real Kafka, Elasticsearch and Triton on loopback, without Docker, for tests and benchmarks. Linux only."""

from infra.services.elasticsearch import Elasticsearch
from infra.services.install import ServiceError
from infra.services.kafka import Kafka
from infra.services.server import Server
from infra.services.triton import Triton

__all__ = ["Elasticsearch", "Kafka", "Server", "ServiceError", "Triton"]
