"""The time from storing a mention to its delivery to each of many clients, beside one that has stalled."""

import asyncio
import json
import socket
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

import numpy as np
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.wall.serving import served
from goodword.config import Config

_POSTS_A_SECOND = 200
_WARM_UP_SECONDS, _SECONDS, _GRACE_SECONDS = 3, 30, 2
_MENTIONS = b'{"type":"mentions"'
# Far enough in to hold the first id.
_DISTINCT_BYTES = 80


class _Deliveries:
    """All clients get the same messages, so each is parsed once, and later: this process shares the cores."""

    def __init__(self) -> None:
        self._messages: dict[bytes, bytes] = {}
        self._heard_s: dict[bytes, list[float]] = defaultdict(list)

    async def listen(self, client: ClientConnection) -> None:
        while True:
            message = await client.recv(decode=False)
            if message.startswith(_MENTIONS):
                self._heard_s[start := message[:_DISTINCT_BYTES]].append(time.time())
                self._messages.setdefault(start, message)

    def delays_ms(self, since_s: float, until_s: float) -> list[list[float]]:
        """For each mention that was stored in that time, to each client."""
        return [
            [1000 * (heard_s - stored_s) for heard_s in self._heard_s[start]]
            for start, message in self._messages.items()
            for mention in json.loads(message)["mentions"]
            if since_s <= (stored_s := float(mention["id"].split()[1])) < until_s
        ]


async def _measure(url: str, clients: int) -> list[list[float]]:
    address, deliveries = url.replace("http", "ws") + "/ws", _Deliveries()
    async with AsyncExitStack() as stack:
        narrow = socket.socket()
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        narrow.connect(("127.0.0.1", urlsplit(url).port))
        stalled = await connect(address, sock=narrow)
        stalled.transport.pause_reading()
        stack.callback(stalled.transport.abort)
        for _ in range(clients):
            client = await connect(address, proxy=None)
            stack.callback(client.transport.abort)
            stack.callback(asyncio.create_task(deliveries.listen(client)).cancel)
        since_s = time.time() + _WARM_UP_SECONDS
        await asyncio.sleep(_WARM_UP_SECONDS + _SECONDS + _GRACE_SECONDS)
    return deliveries.delays_ms(since_s, since_s + _SECONDS)


def report_websocket(config: Config, clients: int) -> None:
    with served(config, _POSTS_A_SECOND) as url:
        by_mention = asyncio.run(_measure(url, clients))
    delays_ms = np.concatenate(by_mention)
    median, p99, worst = np.percentile(delays_ms, [50, 99, 100])
    print("\n| Clients | Posts a second | Delivered | Median, ms | p99 | Worst |\n|---|---|---|---|---|---|")
    delivered = len(delays_ms) / (len(by_mention) * clients)
    print(
        f"| {clients}, and one stalled | {len(by_mention) / _SECONDS:.0f} | {delivered:.1%} "
        f"| {median:.0f} | {p99:.0f} | {worst:.0f} |"
    )
