"""One Mastodon server's public stream and the brands' hashtags, with gaps filled from its timelines."""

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
from goodword.sources import calls
from goodword.sources.base import Source, SourceOptions
from goodword.sources.batch import Checkpoint
from goodword.sources.calls import SourceError
from goodword.sources.parsing import RawRow

TOKEN = "GOODWORD_MASTODON_TOKEN"
_PAGE = 40
# An id starts with its time in milliseconds.
_ID_TIME_SHIFT = 16
# An admin can turn a public timeline off.
_TURNED_OFF = (httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND, httpx.codes.UNPROCESSABLE_ENTITY)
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
        self._login = {"Authorization": f"Bearer {calls.secret(TOKEN, self.name)}"}
        self._client = calls.http_client(**self._login)
        terms = [
            term for name, brand in config.brands.items() for term in (name, *brand.terms, *brand.products)
        ]
        self._tags = sorted({re.sub(r"\W", "", term).casefold() for term in terms if term[0] != "@"})
        # For an account of this server's that comes with no address to say so.
        here = f"@{urlsplit(self._server).hostname}"
        self.aliases = {name.removesuffix(here): name for name in map(account, terms) if name.endswith(here)}
        self._rests_until_s = 0.0

    def _get(self, path: str, **parameters: str | int) -> httpx.Response:
        time.sleep(max(0, self._rests_until_s - time.monotonic()))
        answer = self._client.get(self._server + path, params=parameters)
        if (
            answer.headers.get("x-ratelimit-remaining") == "0"
            or answer.status_code == httpx.codes.TOO_MANY_REQUESTS
        ):
            self._rests_until_s = time.monotonic() + calls.reset_wait_s(answer.headers)
        return answer

    def parent_of(self, post: Post) -> list[RawRow]:
        # Not worth holding the stream up for.
        if time.monotonic() >= self._rests_until_s:
            with suppress(httpx.HTTPError):
                if (
                    answer := self._get(f"/api/v1/statuses/{quote(post.reply_to or '', safe='')}")
                ).is_success:
                    return self.rows_in(answer.content)
        return []

    def _present(self) -> str:
        """A first cursor, so that a break before the first status leaves no gap."""
        answer = self._get("/api/v1/timelines/public", limit=1)
        statuses = [] if answer.status_code in _TURNED_OFF else calls.checked(answer).json()
        return str(statuses[0]["id"] if statuses else now_ms() << _ID_TIME_SHIFT)

    def _pages(self, timeline: str, after: str | None) -> Iterator[list[RawRow]]:
        while after:
            answer = self._get(f"/api/v1/timelines/{timeline}", min_id=after, limit=_PAGE)
            if answer.status_code in _TURNED_OFF:
                return
            statuses = msgspec.json.decode(calls.checked(answer).content, type=list[msgspec.Raw])
            rows = [row for status in reversed(statuses) for row in self.rows_in(bytes(status))]
            yield rows
            after = None if (newest := _newest_id(after, rows)) == after else newest

    def _catch_up(self, cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        """Time stands still meanwhile. The cursor follows the public timeline, which is read last."""
        for timeline in (*(f"tag/{quote(tag)}" for tag in self._tags), "public"):
            for rows in self._pages(timeline, cursor):
                yield from rows
                cursor = _newest_id(cursor, rows) if timeline == "public" else cursor
                yield Checkpoint(cursor, 0)

    @contextmanager
    def _subscribed(self) -> Iterator[ClientConnection]:
        instance = calls.checked(self._get("/api/v2/instance")).json()
        host = instance["configuration"]["urls"]["streaming"]
        if self._server.startswith("https:") and not host.startswith("wss:"):
            raise SourceError("the server's stream has no TLS, which would expose the token")
        with calls.open_socket(f"{host.rstrip('/')}/api/v1/streaming", **self._login) as socket:
            for stream in ({"stream": "public"}, *({"stream": "hashtag", "tag": tag} for tag in self._tags)):
                socket.send(msgspec.json.encode({"type": "subscribe", **stream}).decode())
            yield socket

    def _stream(self, socket: ClientConnection, cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        refusals = 0
        for message in calls.messages(socket, self._settings.silence_seconds):
            if isinstance(message, str) and _REFUSAL.match(message):
                # The hashtags may be open where the public stream is not.
                if (refusals := refusals + 1) > min(len(self._tags), 1):
                    raise calls.refusal(httpx.codes.FORBIDDEN, {})
            elif message:
                yield from (rows := self.rows_in(message))
                cursor = _newest_id(cursor, rows)
            yield Checkpoint(cursor, now_ms())

    def read(self, cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        def following(items: Iterator[RawRow | Checkpoint]) -> Iterator[RawRow | Checkpoint]:
            nonlocal cursor
            for item in items:
                cursor = item.cursor if isinstance(item, Checkpoint) else cursor
                yield item

        if cursor is None:
            yield Checkpoint(cursor := self._present(), 0)
        # A small server can be silent for long, so that is no fault: only a reason to connect afresh.
        while True:
            yield from following(self._catch_up(cursor))
            with self._subscribed() as socket:
                # For what came while we connected. A socket would not have waited for the long gap.
                yield from following(self._catch_up(cursor))
                yield from following(self._stream(socket, cursor))
