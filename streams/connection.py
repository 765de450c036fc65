"""The options of a connection to Kafka, which Faust gets too, and which of its faults may pass."""

import logging
import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka import errors

from goodword.config.kafka import Kafka
from goodword.domain.errors import GoodwordError, UnavailableError

USER = "GOODWORD_KAFKA_USER"
PASSWORD = "GOODWORD_KAFKA_PASSWORD"
REQUEST_TIMEOUT_S = 10

_REFUSALS = (
    errors.AuthorizationError,
    errors.SaslAuthenticationFailedError,
    errors.UnsupportedSaslMechanismError,
    errors.InvalidReplicationFactorError,
    errors.InvalidConfigurationError,
    errors.PolicyViolationError,
    errors.MessageSizeTooLargeError,
    errors.UnsupportedCodecError,
)

# In an outage it logs each attempt of each connection. What matters reaches us as an exception.
logging.getLogger("kafka").setLevel(logging.CRITICAL)


def login(settings: Kafka) -> tuple[str, str, str] | None:
    """Give the SASL mechanism, user and password, if a mechanism is set."""
    if not settings.sasl_mechanism:
        return None
    if not (os.environ.get(USER) and os.environ.get(PASSWORD)):
        raise GoodwordError(f"kafka.sasl_mechanism is set, so set {USER} and {PASSWORD} too")
    return settings.sasl_mechanism, os.environ[USER], os.environ[PASSWORD]


def tls_context(settings: Kafka) -> ssl.SSLContext | None:
    if not (settings.tls or settings.ca_file or settings.certificate_file):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.certificate_file:
            context.load_cert_chain(settings.certificate_file, settings.key_file)
    except OSError as error:
        raise GoodwordError(f"can't read the PEM files named in [kafka]: {error.strerror}") from error
    return context


def client_options(settings: Kafka) -> dict[str, Any]:
    """Give the options for any of kafka-python's clients."""
    context, credentials = tls_context(settings), login(settings)
    options = {
        "bootstrap_servers": settings.address.split(","),
        "client_id": "goodword",
        "security_protocol": ("SASL_" if credentials else "") + ("SSL" if context else "PLAINTEXT"),
        "ssl_context": context,
        "request_timeout_ms": 1000 * REQUEST_TIMEOUT_S,
        "bootstrap_timeout_ms": 1000 * REQUEST_TIMEOUT_S,
        "reconnect_backoff_max_ms": 1000,
    }
    names = ("sasl_mechanism", "sasl_plain_username", "sasl_plain_password")
    return options | dict(zip(names, credentials or (), strict=False))


@contextmanager
def kafka_faults(settings: Kafka) -> Iterator[None]:
    """Turn kafka-python's errors into ours."""
    try:
        yield
    except _REFUSALS as error:
        raise GoodwordError(f"Kafka at {settings.address} refused: {error}") from error
    except (errors.KafkaError, OSError) as error:
        raise UnavailableError(f"can't use Kafka at {settings.address}: {error}") from error
