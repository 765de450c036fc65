"""The client of Bluesky's Jetstream, which sends every public post and needs no key."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import httpx
import msgspec
from msgspec.structs import replace

from goodword.domain.clock import now_ms
from goodword.domain.identities import account
from goodword.domain.posts import Post
from goodword.sources.base import Source, SourceOptions
from goodword.sources.batch import Checkpoint
from goodword.sources.bluesky.parser import POST, REPOST, post_row, seen_us
from goodword.sources.parsing import MAX_LINE_CHARACTERS, Json, RawRow
from goodword.sources.transport import SourceError, http_client, messages, open_socket, reset_wait_s

log = logging.getLogger(__name__)

# Some hosts reorder events, and a repeat is harmless.
_REWIND_US = 10_000_000
_LOOKUP_TIMEOUT_S = 3
_LOOKUP_COOLDOWN_S = 60
_RESOLVE_INTERVAL_S = 120


class _Payload(msgspec.Struct):
    time: str | None = None


class _Envelope(msgspec.Struct):
    """The few fields of a frame that the connection needs, which decode far faster than all of it."""

    time_us: int | None = None
    payload: _Payload | None = None
    error: str | None = None


_decode_envelope = msgspec.json.Decoder(_Envelope).decode


def _seen_us(frame: str | bytes) -> int:
    """Return when the relay saw a frame, or 0 if it has no time or will become a dead letter."""
    try:
        envelope = _decode_envelope(frame)
        if envelope.error:
            raise SourceError(f"the server ended the stream ({envelope.error[:60]})")
        return (
            envelope.time_us
            or seen_us({"payload": {"time": envelope.payload and envelope.payload.time}})
            or 0
        )
    except (ValueError, TypeError, RecursionError):
        return 0


class Bluesky(Source):
    def __init__(self, options: SourceOptions) -> None:
        super().__init__(options)
        config = options.config
        self._settings, self._client = config.bluesky, http_client()
        terms = (
            term
            for name, brand in config.brands.items()
            for term in (name, *brand.terms, *brand.handles_on("bluesky"))
        )
        # Its handles are domains, and Mastodon's have a second @.
        self._unresolved = {account(term) for term in terms if term.rfind("@") == 0 and "." in term}
        self.aliases: dict[str, str] = {}
        self._paused_until_s = 0.0
        self._profile = lru_cache(maxsize=20_000)(self._read_profile)

    def _look_up(self, method: str, **parameters: str) -> Json:
        """Call the API. The result is empty for what does not exist, and SourceError means try later."""
        if time.monotonic() >= self._paused_until_s:
            wait_s = 0.0
            with suppress(httpx.HTTPError, msgspec.DecodeError):
                url = f"{self._settings.api.rstrip('/')}/xrpc/{method}"
                response = self._client.get(url, params=parameters, timeout=_LOOKUP_TIMEOUT_S)
                if response.status_code in (httpx.codes.BAD_REQUEST, httpx.codes.NOT_FOUND):
                    return {}
                if response.is_success:
                    return msgspec.json.decode(response.content, type=dict[str, Any])
                wait_s = reset_wait_s(response.headers)
            log.warning("bluesky: its API can't be used for now, so posts lack their authors' handles")
            self._paused_until_s = time.monotonic() + max(wait_s, _LOOKUP_COOLDOWN_S)
        raise SourceError("the API is unavailable")

    def _resolve_own_handles(self) -> None:
        with suppress(SourceError):
            for handle in sorted(self._unresolved):
                if did := self._look_up("com.atproto.identity.resolveHandle", handle=handle).get("did"):
                    self.aliases[did] = handle
                self._unresolved.remove(handle)

    def _read_profile(self, did: str) -> tuple[str | None, int | None]:
        profile = self._look_up("app.bsky.actor.getProfile", actor=did)
        handle, followers = profile.get("handle"), profile.get("followersCount")
        is_valid = isinstance(handle, str) and handle != "handle.invalid"
        return f"@{handle}" if is_valid else None, followers if isinstance(followers, int) else None

    def complete(self, post: Post) -> Post:
        with suppress(SourceError):
            handle, followers = self._profile(post.id.split("/")[2])
            return replace(post, author_name=handle, followers=followers)
        return post

    def parent_of(self, post: Post) -> list[RawRow]:
        with suppress(SourceError, KeyError, TypeError, ValueError):
            found = self._look_up("app.bsky.feed.getPosts", uris=post.reply_to or "")["posts"]
            return [(0, each["uri"], post_row(each["uri"], each["record"], now_ms())) for each in found]
        return []

    def _address(self, cursor: str | None) -> str:
        url = httpx.URL(self._settings.url)
        wanted = "collections" if "/xrpc/" in url.path else "wantedCollections"
        # Both versions take a time, which, unlike a sequence number, means the same on every host.
        start = {"cursor": int(cursor) - _REWIND_US} if cursor else {}
        return str(
            url.copy_merge_params(
                {wanted: [POST, REPOST], "maxMessageSizeBytes": MAX_LINE_CHARACTERS, **start}
            )
        )

    def read_frames(self, frames: Iterable[str | bytes], cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        newest_us, resolved_s = int(cursor or 0), time.monotonic()
        for frame in frames:
            # A cursor in the future means the present, which would leave a gap.
            newest_us = max(newest_us, min(_seen_us(frame), time.time_ns() // 1000))
            yield from self.rows_in(frame)
            yield Checkpoint(str(newest_us) if newest_us else None, newest_us // 1000)
            if self._unresolved and time.monotonic() > resolved_s + _RESOLVE_INTERVAL_S:
                resolved_s = time.monotonic()
                self._resolve_own_handles()

    def read(self, cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        self._resolve_own_handles()
        with open_socket(self._address(cursor)) as socket:
            yield from self.read_frames(
                filter(None, messages(socket, self._settings.silence_seconds)), cursor
            )
        raise SourceError("the server has gone silent")
