"""Reaching Elasticsearch: credentials, TLS, retries, and which faults may pass."""

import logging
import os
import ssl
import time
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

import elasticsearch
import msgspec
from elasticsearch.serializer import JsonSerializer

from goodword.config.elasticsearch import Elasticsearch
from goodword.domain.errors import GoodwordError, UnavailableError
from goodword.domain.records import Json
from goodword.domain.retry import backoff

T = TypeVar("T")

API_KEY = "GOODWORD_ELASTICSEARCH_API_KEY"
USER = "GOODWORD_ELASTICSEARCH_USER"
PASSWORD = "GOODWORD_ELASTICSEARCH_PASSWORD"

# It warns at every attempt that it is setting the node aside, which it can't do with a single one.
logging.getLogger("elastic_transport.node_pool").setLevel(logging.ERROR)


class MissingIndexError(GoodwordError):
    """Nothing of this kind was ever written."""


def fault(status: int, error: Json) -> GoodwordError:
    """The exception for an error of a whole request, or of one of its items."""
    kind = error.get("type", "")
    detail = f"{status} {kind}: {str(error.get('reason', 'no reason given'))[:300]}"
    if kind == "index_not_found_exception":
        return MissingIndexError(f"Elasticsearch answered {detail}")
    if status in (408, 429) or status >= 500 or kind == "index_closed_exception":
        return UnavailableError(f"Elasticsearch answered {detail}")
    if status == 401:
        return GoodwordError(
            f"Elasticsearch wants valid credentials: set {API_KEY}, or {USER} and {PASSWORD}"
        )
    return GoodwordError(f"Elasticsearch refused a request with {detail}")


class _FastJson(JsonSerializer):
    def json_dumps(self, data: Any) -> bytes:
        return msgspec.json.encode(data)

    def json_loads(self, data: bytes) -> Any:
        return msgspec.json.decode(data)


def _credentials() -> Json:
    api_key, user, password = (os.environ.get(name, "") for name in (API_KEY, USER, PASSWORD))
    if api_key := api_key.strip():
        # Or the HTTP library would refuse the header, and quote it.
        if not (api_key.isascii() and api_key.isprintable()):
            raise GoodwordError(f"{API_KEY} should be the key's `encoded` form, on one line")
        return {"api_key": api_key}
    if bool(user) != bool(password):
        raise GoodwordError(f"set both {USER} and {PASSWORD}, or neither")
    return {"basic_auth": (user, password)} if user else {}


def _trust(url: str, ca_file: str | None) -> Json:
    if not ca_file:
        return {}
    if urlsplit(url).scheme != "https":
        raise GoodwordError("elasticsearch.ca_file is set, so elasticsearch.url must start with https://")
    try:
        return {"ssl_context": ssl.create_default_context(cafile=ca_file)}
    except OSError as error:
        raise GoodwordError(f"can't read certificates from {ca_file}: {error.strerror}") from error


def _is_untrusted(error: BaseException) -> bool:
    causes = (error.__cause__, *error.args)
    return isinstance(error, ssl.SSLCertVerificationError) or any(
        _is_untrusted(cause) for cause in causes if isinstance(cause, BaseException)
    )


class Connection:
    def __init__(self, settings: Elasticsearch) -> None:
        self.url = settings.url or ""
        self._retry_seconds = settings.retry_seconds
        if "@" in self.url:
            raise GoodwordError(f"keep credentials out of elasticsearch.url: set {USER} and {PASSWORD}")
        try:
            self.client = elasticsearch.Elasticsearch(
                self.url,
                serializer=_FastJson(),
                request_timeout=settings.timeout_seconds,
                max_retries=0,  # `call` retries, since the client can't see faults inside a 200
                **_credentials(),
                **_trust(self.url, settings.ca_file),
            )
        except ValueError as error:
            raise GoodwordError(
                f"elasticsearch.url should look like http://127.0.0.1:9200, not {self.url!r}"
            ) from error

    def call(self, request: Callable[[], T]) -> T:
        """Run `request`, which uses `client` and is safe to repeat, until it works or patience runs out."""
        deadline = time.monotonic() + self._retry_seconds
        delays = backoff(0.05, 1)
        while True:
            try:
                return self._attempt(request)
            except UnavailableError:
                delay = next(delays)
                if time.monotonic() + delay > deadline:
                    raise
                time.sleep(delay)

    def _attempt(self, request: Callable[[], T]) -> T:
        try:
            return request()
        except elasticsearch.UnsupportedProductError as error:
            raise GoodwordError(f"the server at {self.url} is not Elasticsearch") from error
        except elasticsearch.ApiError as error:
            # A proxy's answer can have any shape.
            cause = error.body.get("error") if isinstance(error.body, dict) else None
            raise fault(error.status_code, cause if isinstance(cause, dict) else {}) from error
        except elasticsearch.SerializationError:
            # Not chained: its message quotes the whole answer, posts and all.
            raise UnavailableError(f"the answer from {self.url} is not JSON") from None
        except elasticsearch.TransportError as error:
            if _is_untrusted(error):
                raise GoodwordError(
                    f"can't verify the certificate of {self.url}: check its name and elasticsearch.ca_file"
                ) from error
            raise UnavailableError(f"can't reach Elasticsearch at {self.url}: {error}") from error
