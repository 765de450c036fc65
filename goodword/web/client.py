"""One websocket client, and the bounded buffer that keeps its pace from mattering to anyone else."""

import asyncio
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from prometheus_client import Counter
from starlette.status import WS_1013_TRY_AGAIN_LATER
from starlette.websockets import WebSocket, WebSocketDisconnect

SUBPROTOCOL = "goodword"
MAX_WAITING_MENTIONS = 1000
MAX_WAITING_ALERTS = 1000
_CLOSING_SECONDS = 1

_SKIPPED_MENTIONS = Counter("goodword_wall_skipped_mentions", "Mentions that a slow client was not sent")
_DROPPED_CLIENTS = Counter("goodword_wall_dropped_clients", "Clients closed lest they miss an alert")


class Posts(NamedTuple):
    """A message about some mentions."""

    message: str
    mentions: int
    # New ones may be skipped. A client that missed a change would go on showing what is no longer true.
    may_skip: bool


class Client:
    """Takes encoded messages without ever waiting. Used only on the event loop."""

    def __init__(self) -> None:
        self._alerts: deque[str] = deque()
        self._posts: deque[Posts] = deque()
        self._waiting_mentions = 0
        self._snapshots: dict[str, str] = {}
        self._last_offered: dict[str, str] = {}
        self._has_messages = asyncio.Event()
        self._dropped = asyncio.Event()

    def offer_posts(self, messages: Sequence[Posts]) -> None:
        """The oldest give way."""
        self._posts.extend(messages)
        self._waiting_mentions += sum(each.mentions for each in messages)
        while self._waiting_mentions > MAX_WAITING_MENTIONS:
            skipped = self._oldest_posts()
            _SKIPPED_MENTIONS.inc(skipped.mentions)
            if not skipped.may_skip:
                self.drop()
        self._has_messages.set()

    def _oldest_posts(self) -> Posts:
        self._waiting_mentions -= self._posts[0].mentions
        return self._posts.popleft()

    def offer_alerts(self, messages: Sequence[str]) -> None:
        if len(self._alerts) + len(messages) > MAX_WAITING_ALERTS:
            self.drop()
        else:
            self._alerts.extend(messages)
            self._has_messages.set()

    def offer_snapshot(self, kind: str, message: str) -> None:
        """Replaces an unsent one of its kind, and is ignored if nothing changed."""
        if self._last_offered.get(kind) != message:
            self._last_offered[kind] = self._snapshots[kind] = message
            self._has_messages.set()

    def drop(self) -> None:
        """Close the connection, which tells the client that it has to catch up."""
        self._dropped.set()

    async def serve(self, websocket: WebSocket) -> None:
        """Returns when the client leaves or is dropped."""
        await websocket.accept(SUBPROTOCOL if SUBPROTOCOL in websocket.scope["subprotocols"] else None)
        jobs = (self._send_forever(websocket), _until_closed(websocket), self._dropped.wait())
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
        if self._dropped.is_set():
            _DROPPED_CLIENTS.inc()
            with suppress(TimeoutError, WebSocketDisconnect, RuntimeError):
                async with asyncio.timeout(_CLOSING_SECONDS):
                    await websocket.close(WS_1013_TRY_AGAIN_LATER, "reconnect, and read /api/alerts")

    def _most_urgent(self) -> str | None:
        if self._alerts:
            return self._alerts.popleft()
        if self._snapshots:
            return self._snapshots.pop(next(iter(self._snapshots)))
        return self._oldest_posts().message if self._posts else None

    async def _send_forever(self, websocket: WebSocket) -> None:
        # A send that races with a close raises RuntimeError.
        with suppress(WebSocketDisconnect, RuntimeError):
            while await self._has_messages.wait():
                self._has_messages.clear()
                while message := self._most_urgent():
                    await websocket.send_text(message)
                    # A send that fits the socket's buffer doesn't yield, even to news of a lost connection.
                    await asyncio.sleep(0)


async def _until_closed(websocket: WebSocket) -> None:
    while (await websocket.receive())["type"] != "websocket.disconnect":
        pass
