"""The requests and sockets that every network uses, and their faults."""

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
_LIMITED_WAIT_S = 60
_LONGEST_WAIT_S = 3600


class SourceError(UnavailableError):
    """Its message is shown on the wall, so it holds no secret."""

    def __init__(self, reason: str, wait_s: float = 0) -> None:
        super().__init__(reason)
        self.wait_s = wait_s


def secret(variable: str, source: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not (value and value.isascii() and value.isprintable()):
        raise GoodwordError(f"the source {source} needs a token: set {variable}")
    return value


def http_client(**headers: str) -> httpx.Client:
    return httpx.Client(headers={"User-Agent": USER_AGENT, **headers}, timeout=TIMEOUT_S)


def reset_wait_s(headers: Mapping[str, Any]) -> float:
    """Until a rate limit ends, by Mastodon's header, X's, or the standard one."""
    now_s, resets_s = time.time(), [0.0]
    with suppress(KeyError, ValueError):
        resets_s.append(datetime.fromisoformat(headers["x-ratelimit-reset"]).timestamp())
    with suppress(KeyError, ValueError):
        resets_s.append(int(headers["x-rate-limit-reset"]))
    return min(
        max(max(resets_s) - now_s, retry_after_s(headers.get("retry-after", ""), now_s)), _LONGEST_WAIT_S
    )


def refusal(status: int, headers: Mapping[str, Any]) -> SourceError:
    if status == httpx.codes.TOO_MANY_REQUESTS:
        return SourceError("it is over its rate limit", reset_wait_s(headers) or _LIMITED_WAIT_S)
    if status in (httpx.codes.UNAUTHORIZED, httpx.codes.PAYMENT_REQUIRED, httpx.codes.FORBIDDEN):
        return SourceError(
            f"the server refused access ({status}): check the token and the account", _REFUSED_WAIT_S
        )
    return SourceError(
        f"the server answered {status}", retry_after_s(headers.get("retry-after", ""), time.time())
    )


def checked(answer: httpx.Response) -> httpx.Response:
    if not answer.is_success:
        raise refusal(answer.status_code, answer.headers)
    return answer


@contextmanager
def network_faults() -> Iterator[None]:
    """Only the kind of fault is kept, since a library's message may quote a URL or a header."""
    try:
        yield
    except InvalidStatus as error:
        raise refusal(error.response.status_code, error.response.headers) from None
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
        # While that queue is full no pong is read, which says nothing of the server. Silence is timed apart.
        ping_timeout=None,
        open_timeout=TIMEOUT_S,
        close_timeout=1,
    )


def messages(socket: ClientConnection, silence_s: float) -> Iterator[str | bytes | None]:
    """None for each second with no message. It ends after `silence_s` of them."""
    heard_s = time.monotonic()
    while True:
        try:
            message = socket.recv(timeout=min(1, silence_s))
        except TimeoutError:
            if time.monotonic() - heard_s >= silence_s:
                return
            yield None
        else:
            yield message
            heard_s = time.monotonic()
