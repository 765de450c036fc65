"""Runs the wall in a background thread, beside whatever feeds it."""

import os
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from ipaddress import ip_address
from typing import Self

import uvicorn

from goodword.analytics.cache import Cache
from goodword.config import Config
from goodword.domain.commands import Amend, Handle
from goodword.domain.errors import GoodwordError
from goodword.domain.records import Record
from goodword.sources.batch import Batch
from goodword.store.base import Store
from goodword.web.access import TOKEN_VARIABLE, Guard, tokens_from_environment
from goodword.web.app import create_app
from goodword.web.hub import Hub
from goodword.web.runtime import tuned_for_serving

_GRACE_SECONDS = 1


def _listen(host: str, port: int, has_token: bool) -> socket.socket:
    try:
        # IPv4 first, since that is where most clients look for "localhost".
        family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        if not has_token and not ip_address(address[0]).is_loopback:
            raise GoodwordError(f"others could reach the wall on {host}: set {TOKEN_VARIABLE} to allow that")
        listener = socket.create_server(address, family=family, backlog=1024)
        # asyncio sets this only on sockets of its own making. Without it a small response waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except (socket.gaierror, UnicodeError) as error:
        raise GoodwordError(f"the wall can't listen on {host}: no such host") from error
    except OSError as error:
        reason = os.strerror(error.errno).lower() if error.errno else error
        raise GoodwordError(
            f"the wall can't listen on {host}:{port} ({reason}): choose another --port or wall.host"
        ) from error


def _local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Wall:
    """Entering binds the port or raises GoodwordError. Requests made from then on are answered.

    `send_command` applies or forwards what a person asks. It is called from a worker thread, and
    what it changes must be published once the command has taken effect. `accept` takes posts from the API.
    """

    # Set on entering. It has no trailing slash, and never holds the token.
    url: str

    def __init__(
        self,
        store: Store,
        config: Config,
        send_command: Callable[[Handle | Amend], None],
        accept: Callable[[Batch], None],
    ) -> None:
        self._settings = config.wall
        cache = Cache()
        self._hub = Hub(store, cache, config)
        self._app = create_app(store, cache, config, self._hub, send_command, accept)

    def publish(self, records: Sequence[Record]) -> None:
        """Tell the clients of records that have been stored. Safe from any thread, and never blocks."""
        self._hub.publish(records)

    def __enter__(self) -> Self:
        tokens = tokens_from_environment()
        listener = _listen(self._settings.host, self._settings.port, tokens.full is not None)
        self.url = _local_url(listener)
        self._server = uvicorn.Server(
            uvicorn.Config(
                Guard(self._app, self._settings, tokens, bound_to=listener.getsockname()[0]),
                log_config=None,
                # Lower levels log request headers, and so the token.
                log_level="warning",
                access_log=False,
                server_header=False,
                # Compression would redo each message for each client.
                ws_per_message_deflate=False,
                ws_max_size=1024,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
        )
        self._stack = ExitStack()
        self._stack.enter_context(listener)
        self._stack.enter_context(tuned_for_serving())
        self._thread = threading.Thread(target=self._server.run, args=([listener],), name="wall", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        # A call to a store that hangs must not hold up the exit.
        self._thread.join(timeout=5 * _GRACE_SECONDS)
        self._stack.close()
