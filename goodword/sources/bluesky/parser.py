"""The parser of Bluesky's Jetstream events, in both wire formats."""

from collections import OrderedDict
from datetime import datetime

import msgspec

from goodword.domain.times import to_ms
from goodword.sources.parsing import Json, Parser, deletion_row

POST, REPOST = "app.bsky.feed.post", "app.bsky.feed.repost"
_NETWORK = "bluesky"
_EARLIEST_MS = 10**12  # in 2001
_MAX_CACHED_ORIGINALS = 20_000
# What a repost takes from its original.
_SHOWN = ("network", "text", "url", "accounts_named")


def seen_us(event: Json) -> int | None:
    """Return when the relay saw the event, or None for a frame with no time."""
    if "time_us" in event:
        return int(event["time_us"])
    time = event.get("payload", {}).get("time")
    return 1000 * to_ms(datetime.fromisoformat(time)) if time else None


def _features(record: Json, kind: str) -> list[tuple[int, int, Json]]:
    if not record.get("facets"):
        return []
    found = (
        (facet["index"]["byteStart"], facet["index"]["byteEnd"], feature)
        for facet in record["facets"]
        for feature in facet["features"]
        if feature.get("$type") == f"app.bsky.richtext.facet#{kind}"
    )
    return sorted(found, key=lambda each: each[:2])


def _whole_text(record: Json) -> str:
    """Return a post's text with each shortened link written out. Facets count the bytes of UTF-8."""
    text: str = record["text"]
    if links := _features(record, "link"):
        encoded, pieces, at = text.encode(), [], 0
        for start, end, link in links:
            shown = encoded[start:end].removesuffix(b"...").removesuffix("…".encode())
            # A link's text may also be words, which stay.
            if at <= start < end and b"." in shown and shown in link["uri"].encode():
                pieces += [encoded[at:start], link["uri"].encode()]
                at = end
        text = b"".join([*pieces, encoded[at:]]).decode(errors="replace")
    return " ".join([text, *(f"#{tag}" for tag in record["tags"])]) if record.get("tags") else text


def _written_ms(record: Json, seen_ms: int) -> int:
    """Return the time that a record claims, or `seen_ms` if that is unreadable or implausible."""
    try:
        claimed_ms = to_ms(datetime.fromisoformat(record["createdAt"]))
    except (KeyError, TypeError, ValueError):
        return seen_ms
    return claimed_ms if _EARLIEST_MS < claimed_ms < seen_ms else seen_ms


def post_row(uri: str, record: Json, seen_ms: int) -> Json:
    _, _, did, _, name = uri.split("/")
    row = {
        "network": _NETWORK,
        "id": uri,
        "text": _whole_text(record),
        "created_at": _written_ms(record, seen_ms),
        "author": did,
        "url": f"https://bsky.app/profile/{did}/post/{name}",
    }
    if record.get("reply"):
        parent = record["reply"]["parent"]["uri"]
        row |= {"reply_to": parent, "reply_to_author": parent.split("/")[2]}
    if named := _features(record, "mention"):
        row["accounts_named"] = [feature["did"] for *_, feature in named]
    return row


class BlueskyParser(Parser):
    """A parser that caches recent posts, since a repost has no text but its original's."""

    def __init__(self) -> None:
        # Packed, which halves what is most of a long run's growth in memory.
        self._originals: OrderedDict[str, bytes] = OrderedDict()

    def forget(self, post_id: str) -> None:
        self._originals.pop(post_id, None)

    def rows(self, value: Json) -> list[Json] | None:
        if not (("time_us" in value and "did" in value) or value.get("$type") == "message"):
            return None
        body = value.get("payload", value)
        commit, account = body.get("commit", body), body.get("account", body)
        if commit.get("collection") in (POST, REPOST):
            return self._commit_rows(body["did"], commit, (seen_us(value) or 0) // 1000)
        if account.get("active") is False and account.get("status") == "deleted":
            return [{"network": _NETWORK, "id": body["did"], "author": body["did"], "deleted": "account"}]
        return []

    def _commit_rows(self, did: str, commit: Json, seen_ms: int) -> list[Json]:
        uri = f"at://{did}/{commit['collection']}/{commit['rkey']}"
        if commit["operation"] == "delete":
            self.forget(uri)
            return [deletion_row(_NETWORK, uri)]
        record = commit["record"]
        if commit["collection"] == REPOST:
            if not (original := self._originals.get(subject := record["subject"]["uri"])):
                return []
            self._originals.move_to_end(subject)
            own = {
                "id": uri,
                "author": did,
                "created_at": _written_ms(record, seen_ms),
                "repost_of": subject,
                "repost_of_author": subject.split("/")[2],
            }
            return [dict(zip(_SHOWN, msgspec.msgpack.decode(original), strict=True)) | own]
        row = post_row(uri, record, seen_ms)
        self._originals[uri] = msgspec.msgpack.encode([row.get(name) for name in _SHOWN])
        if len(self._originals) > _MAX_CACHED_ORIGINALS:
            self._originals.popitem(last=False)
        return [row | {"edited_at": seen_ms} if commit["operation"] == "update" else row]
