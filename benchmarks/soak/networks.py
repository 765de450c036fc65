"""Stand-ins for Bluesky, Mastodon and a feed, which keep their past and resume as the real ones do."""

import asyncio
import json
from bisect import bisect_left
from contextlib import suppress
from typing import Annotated, Any

from fastapi import FastAPI, Header, Response, WebSocket, WebSocketDisconnect

from benchmarks.soak.ledger import Ledger
from goodword.domain.clock import now_ms
from goodword.domain.times import iso

_POLL_S = 0.05
_FEED_ENTRIES = 200
_CHANGE_SHARE = 0.02


class Networks:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._frames: list[tuple[int, str]] = []
        self._changeable: list[tuple[str, str, str]] = []
        self._statuses: list[dict[str, Any]] = []
        self._entries: list[str] = []
        # How many rows have been handed to the monitor, repeats included.
        self.sent = 0
        self.streams_open = 0
        self.app = FastAPI()
        self.app.websocket("/subscribe")(self._jetstream)
        self.app.get("/xrpc/{method}")(lambda: {"handle": "made-up.example", "followersCount": 80})
        self.app.websocket("/api/v1/streaming")(self._public_stream)
        self.app.get("/api/v1/timelines/{name:path}")(self._timeline)
        self.app.get("/feed.xml")(self._feed)

    def settings(self, port: int) -> str:
        web, stream = f"http://127.0.0.1:{port}", f"ws://127.0.0.1:{port}"
        self.app.get("/api/v2/instance")(lambda: {"configuration": {"urls": {"streaming": stream}}})
        return (
            f'[bluesky]\nurl = "{stream}/subscribe"\napi = "{web}"\n'
            f'[mastodon]\nserver = "{web}"\n[rss]\npoll_seconds = 2\n'
        )

    def _commit(self, author: str, name: str, operation: str, text: str | None = None) -> None:
        record = {"record": {"text": text, "createdAt": iso(now_ms())}} if text else {}
        commit = {"operation": operation, "collection": "app.bsky.feed.post", "rkey": name, **record}
        time_us = 1000 * now_ms()
        frame = {"did": f"did:plc:{author}", "time_us": time_us, "kind": "commit", "commit": commit}
        self._frames.append((time_us, json.dumps(frame)))

    def post_to_bluesky(self) -> None:
        ledger, random = self._ledger, self._ledger.random
        if broken := ledger.broken_text():
            self._frames.append((1000 * now_ms(), f'{{"cut short {broken}'))
        elif self._changeable and random.random() < _CHANGE_SHARE:
            author, name, text = self._changeable.pop(random.randrange(len(self._changeable)))
            if random.random() < 1 / 2:
                self._commit(author, name, "update", ledger.edit(text))
            else:
                ledger.delete(text)
                self._commit(author, name, "delete")
        else:
            author, text, name = ledger.author(), ledger.text(), str(ledger.events)
            self._commit(author, name, "create", text)
            if text in ledger.texts:
                self._changeable.append((author, name, text))

    def post_to_mastodon(self) -> None:
        author, number = self._ledger.author(), (now_ms() << 16) + len(self._statuses) % 2**16
        status = {"id": str(number), "uri": f"https://made-up.example/{number}", "created_at": iso(now_ms())}
        account = {"id": author, "acct": author}
        self._statuses.append({**status, "content": f"<p>{self._ledger.text()}</p>", "account": account})

    def post_to_feed(self) -> None:
        text = self._ledger.text()
        self._entries.append(f"<item><guid>{self._ledger.events}</guid><title>{text}</title></item>")

    async def _stream(self, socket: WebSocket, past: list[Any], start: int, frame: Any) -> None:
        async def send() -> None:
            place = start
            with suppress(WebSocketDisconnect, RuntimeError):
                while True:
                    for each in past[place:]:
                        await socket.send_text(frame(each))
                        place, self.sent = place + 1, self.sent + 1
                    await asyncio.sleep(_POLL_S)

        await socket.accept()
        sending, self.streams_open = asyncio.create_task(send()), self.streams_open + 1
        async for _ in socket.iter_text():
            pass
        sending.cancel()
        self.streams_open -= 1

    async def _jetstream(self, socket: WebSocket, cursor: int | None = None) -> None:
        start = len(self._frames) if cursor is None else bisect_left(self._frames, (cursor, ""))
        await self._stream(socket, self._frames, start, lambda each: each[1])

    async def _public_stream(self, socket: WebSocket) -> None:
        def event(status: object) -> str:
            return json.dumps({"stream": ["public"], "event": "update", "payload": json.dumps(status)})

        await self._stream(socket, self._statuses, len(self._statuses), event)

    async def _timeline(self, name: str, limit: int, min_id: int | None = None) -> list[dict[str, Any]]:
        statuses = self._statuses if name == "public" else []
        if min_id is None:
            return statuses[-1:]
        start = bisect_left(statuses, min_id + 1, key=lambda status: int(status["id"]))
        page = statuses[start : start + limit]
        self.sent += len(page)
        return page[::-1]

    async def _feed(self, if_none_match: Annotated[str, Header()] = "") -> Response:
        if if_none_match == (etag := f'"{len(self._entries)}"'):
            return Response(status_code=304)
        entries = self._entries[-_FEED_ENTRIES:]
        self.sent += len(entries)
        body = f'<rss version="2.0"><channel><title>Made up</title>{"".join(entries)}</channel></rss>'
        return Response(body, headers={"ETag": etag}, media_type="application/xml")
