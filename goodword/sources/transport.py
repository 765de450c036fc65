"""The HTTP and websocket helpers that the networks' clients share."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from typing import Any

import httpx
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from goodword import __version__
from goodword.domain.errors import GoodwordError, UnavailableError
from goodword.domain.retry import retry_after_s
from goodword.sources.parsing import MAX_LINE_CHARACTERS

USER_AGENT = f"goodword/{__version__}"
TIMEOUT_S = 20
# Trying again at once would not help, and may get the address blocked.
_REFUSED_WAIT_S = 300
_RATE_LIMIT_WAIT_S = 60
_MAX_WAIT_S = 3600


class SourceError(UnavailableError):
    """A source's failure. The wall shows its message, so that must hold no secret."""

    def __init__(self, reason: str, wait_s: float = 0) -> None:
        super().__init__(reason)
        self.wait_s = wait_s


def read_token(variable: str, source: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not (value and value.isascii() and value.isprintable()):
        raise GoodwordError(f"the source {source} needs a token: set {variable}")
    return value


def http_client(**headers: str) -> httpx.Client:
    return httpx.Client(headers={"User-Agent": USER_AGENT, **headers}, timeout=TIMEOUT_S)


def reset_wait_s(headers: Mapping[str, Any]) -> float:
    """Return the time until a rate limit ends, by Mastodon's header, X's, or the standard one."""
    now_s, resets_s = time.time(), [0.0]
    with suppress(KeyError, ValueError):
        resets_s.append(datetime.fromisoformat(headers["x-ratelimit-reset"]).timestamp())
    with suppress(KeyError, ValueError):
        resets_s.append(int(headers["x-rate-limit-reset"]))
    return min(max(max(resets_s) - now_s, retry_after_s(headers.get("retry-after", ""), now_s)), _MAX_WAIT_S)


def status_error(status: int, headers: Mapping[str, Any]) -> SourceError:
    if status == httpx.codes.TOO_MANY_REQUESTS:
        return SourceError("it is over its rate limit", reset_wait_s(headers) or _RATE_LIMIT_WAIT_S)
    if status in (httpx.codes.UNAUTHORIZED, httpx.codes.PAYMENT_REQUIRED, httpx.codes.FORBIDDEN):
        return SourceError(
            f"the server refused access ({status}): check the token and the account", _REFUSED_WAIT_S
        )
    return SourceError(
        f"the server answered {status}", retry_after_s(headers.get("retry-after", ""), time.time())
    )


def check_status(response: httpx.Response) -> httpx.Response:
    if not response.is_success:
        raise status_error(response.status_code, response.headers)
    return response


@contextmanager
def network_errors() -> Iterator[None]:
    """Turn a library's error into a SourceError, dropping its message, which may quote a URL or header."""
    try:
        yield
    except InvalidStatus as error:
        raise status_error(error.response.status_code, error.response.headers) from None
    except httpx.ReadTimeout:
        raise SourceError("the server has gone silent") from None
    except (httpx.HTTPError, httpx.InvalidURL, WebSocketException, OSError) as error:
        kind = getattr(error, "strerror", None) or type(error).__name__
        raise SourceError(f"the connection failed ({kind})") from None


def open_socket(url: str, **headers: str) -> AbstractContextManager[ClientConnection]:
    # Jetstream refuses a client that offers compression. The long queue outlasts a slow moment of the model.
    return connect(
        url,
        additional_headers=headers,
        user_agent_header=USER_AGENT,
        compression=None,
        max_size=MAX_LINE_CHARACTERS,
        max_queue=1024,
        # No pong is read while that queue is full, so `messages` detects a silent server instead.
        ping_timeout=None,
        open_timeout=TIMEOUT_S,
        close_timeout=1,
    )


def messages(socket: ClientConnection, silence_s: float) -> Iterator[str | bytes | None]:
    """Yield each message, and None for each idle second. Stop after `silence_s` with no message."""
    received_s = time.monotonic()
    while True:
        try:
            message = socket.recv(timeout=min(1, silence_s))
        except TimeoutError:
            if time.monotonic() - received_s >= silence_s:
                return
            yield None
        else:
            yield message
            received_s = time.monotonic()
