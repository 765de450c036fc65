"""The client of one Mastodon server's public and hashtag streams, which fills gaps from its timelines."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import quote, urlsplit

import httpx
import msgspec
from websockets.sync.client import ClientConnection

from goodword.domain.clock import now_ms
from goodword.domain.errors import GoodwordError
from goodword.domain.identities import account
from goodword.domain.posts import Post
from goodword.sources import transport
from goodword.sources.base import Source, SourceOptions
from goodword.sources.batch import Checkpoint
from goodword.sources.parsing import RawRow
from goodword.sources.transport import SourceError

TOKEN = "GOODWORD_MASTODON_TOKEN"
_PAGE = 40
# An id starts with its time in milliseconds.
_ID_TIME_SHIFT = 16
# An admin can turn a public timeline off.
_DISABLED = (httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND, httpx.codes.UNPROCESSABLE_ENTITY)
_REFUSAL = re.compile(r'\{\s*"error"')


def _newest_id(cursor: str | None, rows: list[RawRow]) -> str | None:
    ids = [str(row["id"]) for *_, row in rows if isinstance(row, dict) and "deleted" not in row]
    # Ids sort by length first, as numbers do.
    return max(filter(None, [cursor, *ids]), key=lambda id_: (len(id_), id_), default=None)


class Mastodon(Source):
    def __init__(self, options: SourceOptions) -> None:
        super().__init__(options)
        config = options.config
        if not config.mastodon.server:
            raise GoodwordError(
                "the source mastodon needs your account's server: set GOODWORD_MASTODON_SERVER to its URL"
            )
        self._settings, self._server = config.mastodon, config.mastodon.server.rstrip("/")
        self._auth_headers = {"Authorization": f"Bearer {transport.read_token(TOKEN, self.name)}"}
        self._client = transport.http_client(**self._auth_headers)
        terms = [
            term
            for name, brand in config.brands.items()
            for term in (name, *brand.terms, *brand.products, *brand.handles_on("mastodon"))
        ]
        self._tags = sorted({re.sub(r"\W", "", term).casefold() for term in terms if term[0] != "@"})
        # For an account of this server's that comes with no address to say so.
        suffix = f"@{urlsplit(self._server).hostname}"
        self.aliases = {
            name.removesuffix(suffix): name for name in map(account, terms) if name.endswith(suffix)
        }
        self._paused_until_s = 0.0

    def _get(self, path: str, **parameters: str | int) -> httpx.Response:
        time.sleep(max(0, self._paused_until_s - time.monotonic()))
        response = self._client.get(self._server + path, params=parameters)
        if (
            response.headers.get("x-ratelimit-remaining") == "0"
            or response.status_code == httpx.codes.TOO_MANY_REQUESTS
        ):
            self._paused_until_s = time.monotonic() + transport.reset_wait_s(response.headers)
        return response

    def parent_of(self, post: Post) -> list[RawRow]:
        # A parent is not worth stalling the stream until a rate limit ends.
        if time.monotonic() >= self._paused_until_s:
            with suppress(httpx.HTTPError):
                response = self._get(f"/api/v1/statuses/{quote(post.reply_to or '', safe='')}")
                if response.is_success:
                    return self.rows_in(response.content)
        return []

    def _initial_cursor(self) -> str:
        """Return a cursor for the present, so that a break before the first status leaves no gap."""
        response = self._get("/api/v1/timelines/public", limit=1)
        statuses = [] if response.status_code in _DISABLED else transport.check_status(response).json()
        return str(statuses[0]["id"] if statuses else now_ms() << _ID_TIME_SHIFT)

    def _pages(self, timeline: str, after: str | None) -> Iterator[list[RawRow]]:
        while after:
            response = self._get(f"/api/v1/timelines/{timeline}", min_id=after, limit=_PAGE)
            if response.status_code in _DISABLED:
                return
            statuses = msgspec.json.decode(transport.check_status(response).content, type=list[msgspec.Raw])
            rows = [row for status in reversed(statuses) for row in self.rows_in(bytes(status))]
            yield rows
            after = None if (newest := _newest_id(after, rows)) == after else newest

    def _catch_up(self, cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        """Read the timelines from `cursor`, holding the watermark. Only the public one moves the cursor."""
        for timeline in (*(f"tag/{quote(tag)}" for tag in self._tags), "public"):
            for rows in self._pages(timeline, cursor):
                yield from rows
                cursor = _newest_id(cursor, rows) if timeline == "public" else cursor
                yield Checkpoint(cursor, 0)

    @contextmanager
    def _subscribed(self) -> Iterator[ClientConnection]:
        instance = transport.check_status(self._get("/api/v2/instance")).json()
        host = instance["configuration"]["urls"]["streaming"]
        if self._server.startswith("https:") and not host.startswith("wss:"):
            raise SourceError("the server's stream has no TLS, which would expose the token")
        with transport.open_socket(f"{host.rstrip('/')}/api/v1/streaming", **self._auth_headers) as socket:
            for stream in ({"stream": "public"}, *({"stream": "hashtag", "tag": tag} for tag in self._tags)):
                socket.send(msgspec.json.encode({"type": "subscribe", **stream}).decode())
            yield socket

    def _stream(self, socket: ClientConnection, cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        refusals = 0
        for message in transport.messages(socket, self._settings.silence_seconds):
            if isinstance(message, str) and _REFUSAL.match(message):
                # The hashtags may be open where the public stream is not.
                if (refusals := refusals + 1) > min(len(self._tags), 1):
                    raise transport.status_error(httpx.codes.FORBIDDEN, {})
            elif message:
                yield from (rows := self.rows_in(message))
                cursor = _newest_id(cursor, rows)
            yield Checkpoint(cursor, now_ms())

    def read(self, cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        def tracking_cursor(items: Iterator[RawRow | Checkpoint]) -> Iterator[RawRow | Checkpoint]:
            nonlocal cursor
            for item in items:
                cursor = item.cursor if isinstance(item, Checkpoint) else cursor
                yield item

        if cursor is None:
            yield Checkpoint(cursor := self._initial_cursor(), 0)
        # A small server can be silent for long, so that is no fault: only a reason to connect afresh.
        while True:
            yield from tracking_cursor(self._catch_up(cursor))
            with self._subscribed() as socket:
                # For what came while we connected. A socket would not have waited for the long gap.
                yield from tracking_cursor(self._catch_up(cursor))
                yield from tracking_cursor(self._stream(socket, cursor))
