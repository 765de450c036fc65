"""The client that polls an RSS or Atom feed."""

import calendar
import io
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import feedparser
import httpx
import msgspec

from goodword.domain.clock import now_ms
from goodword.domain.errors import GoodwordError
from goodword.domain.identities import digest
from goodword.domain.times import HOUR_MS, SECOND_MS
from goodword.sources import transport
from goodword.sources.base import Source, SourceOptions
from goodword.sources.batch import Checkpoint
from goodword.sources.parsing import MAX_TEXT_CHARACTERS, Json, RawRow, paragraphs, text_of_html
from goodword.sources.transport import SourceError

MAX_FEED_BYTES = 20_000_000
# An entry that we first see within this time of its date is dated on arrival.
_FRESH_MS = 2 * HOUR_MS
_PERMANENT_REDIRECTS = (httpx.codes.MOVED_PERMANENTLY, httpx.codes.PERMANENT_REDIRECT)


class _Validators(msgspec.Struct):
    """The HTTP cache validators of the last poll, which are this source's cursor."""

    etag: str | None = None
    modified: str | None = None


def _plain(detail: Any) -> str:
    value: str = detail["value"] if detail else ""
    return text_of_html(value) if detail and "html" in detail["type"] else value


def _row(entry: Any, network: str, is_backlog: bool) -> Json:
    body = next(iter(entry.get("content", ())), entry.get("summary_detail"))
    text = paragraphs(_plain(entry.get("title_detail")), _plain(body))[:MAX_TEXT_CHARACTERS]
    parsed, now = entry.get("published_parsed") or dict.get(entry, "updated_parsed"), now_ms()
    dated_ms = calendar.timegm(parsed) * SECOND_MS if parsed else None
    # A feed is late by a poll or more. Under its own date, a fresh entry would fall in a closed minute.
    is_fresh = not is_backlog and (dated_ms is None or now - dated_ms < _FRESH_MS)
    return {
        "network": network,
        "id": (entry.get("id") or entry.get("link") or digest(text))[:1000],
        "text": text,
        "author": entry.get("author"),
        "url": entry.get("link"),
        # A time far in the future makes a post undated, which the detectors ignore.
        "created_at": now if is_fresh else dated_ms or now + HOUR_MS,
    }


class Rss(Source):
    def __init__(self, options: SourceOptions) -> None:
        super().__init__(options)
        url = options.name.removeprefix("rss:")
        try:
            parts = urlsplit(url)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise GoodwordError("a feed is written as rss:https://example.org/feed.xml")
        # A private feed has its secret in the path or the query, and the name is shown.
        self.name = f"rss:{parts.hostname} ({digest(url)[:6]})"
        self._url, self._network = url, f"rss:{parts.hostname}"
        self._poll_s, self._once = options.config.rss.poll_seconds, options.once
        self._client = transport.http_client()

    def _fetch(self, known: _Validators) -> tuple[httpx.Response, bytes]:
        asked = {"If-None-Match": known.etag, "If-Modified-Since": known.modified}
        headers = {name: value for name, value in asked.items() if value and value.isascii()}
        with self._client.stream("GET", self._url, headers=headers, follow_redirects=True) as response:
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_FEED_BYTES:
                    raise SourceError(f"the feed is larger than {MAX_FEED_BYTES:,} bytes", self._poll_s)
        return response, bytes(body)

    def _entries(self, response: httpx.Response, body: bytes) -> list[Any]:
        # Given bytes, the parser would try them as the name of a file.
        headers = {"content-type": response.headers.get("content-type", "application/xml")}
        feed = feedparser.parse(io.BytesIO(body), response_headers=headers, sanitize_html=False)
        if not feed.get("version") or (feed.bozo and not feed.entries):
            raise SourceError("the answer is not an RSS or Atom feed", self._poll_s)
        return list(feed.entries)

    def read(self, cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        while True:
            known = msgspec.json.decode(cursor or "{}", type=_Validators)
            response, body = self._fetch(known)
            if response.status_code == httpx.codes.GONE:
                raise GoodwordError("the feed is gone for good (410)")
            if response.status_code != httpx.codes.NOT_MODIFIED:
                for number, entry in enumerate(self._entries(transport.check_status(response), body), 1):
                    row = _row(entry, self._network, is_backlog=cursor is None)
                    yield number, row["text"], row
                known.etag, known.modified = (
                    response.headers.get("etag"),
                    response.headers.get("last-modified"),
                )
            if response.history and all(
                step.status_code in _PERMANENT_REDIRECTS for step in response.history
            ):
                # Not in the cursor, which is stored and backed up: the address may hold a secret.
                self._url = str(response.url)
            yield Checkpoint(cursor := msgspec.json.encode(known).decode(), None)
            if self._once:
                return
            time.sleep(self._poll_s)
