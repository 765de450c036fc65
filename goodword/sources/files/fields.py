"""The conversion of a row of named values to a post, for every source and for Kafka."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Literal

from goodword.domain.errors import BadRowError
from goodword.domain.identities import account, digest
from goodword.domain.posts import Post
from goodword.domain.sources import DeadLetter
from goodword.domain.times import MINUTE_MS
from goodword.sources.files.cells import count, exact, identifier
from goodword.sources.files.tables import column_name, find_columns
from goodword.sources.parsing import MAX_TEXT_CHARACTERS

MAX_FIELD_CHARACTERS = 2_000
_MAX_RAW_CHARACTERS = 100_000
# Clocks differ a little, so a time this far ahead is still believed.
_CLOCK_SKEW_MS = 2 * MINUTE_MS

# The columns that can fill each field, best first, as `column_name` spells them.
USUAL_COLUMNS = {
    field: names.split()
    for field, names in {
        "text": "fulltext text tweettext posttext reviewtext reviewbody hitsentence message content body "
        "tweet comment review",
        "id": "idstr tweetid id postid statusid commentid reviewid",
        "author": "author username screenname handle authorname authorid user userid reviewerid name",
        "author_name": "authorname displayname userdisplayname reviewername fullname",
        "created_at": "createdat tweetcreated createdutc unixreviewtime timestamp datetime publishedat "
        "published created postedat date time",
        "network": "network",
        "url": "url permalink tweeturl",
        "brand": "brand",
        "reply_to": "replyto inreplytostatusidstr inreplytostatusid inresponsetotweetid inreplytoid parentid",
        "reply_to_author": "replytoauthor inreplytoscreenname",
        "repost_of": "repostof retweetedstatusid",
        "repost_of_author": "repostofauthor",
        "followers": "followers followerscount followercount userfollowers",
        "edited_at": "editedat",
        "deleted": "deleted",
        "reposts": "reposts repostcount retweetcount retweets",
    }.items()
}
# Beside one of these, a plain `name` is the author's, and not a product's.
_HANDLE_COLUMNS = ("username", "screenname", "handle")
_DELETIONS: dict[str, Literal["post", "account"]] = {
    "true": "post",
    "1": "post",
    "yes": "post",
    "post": "post",
    "account": "account",
}
_MAX_EDITS = 1000
_MAX_ACCOUNTS_NAMED = 100
_NETWORK_ALIASES = {"twitter": "x"}
_NOT_PLAIN = (dict, list, bool)
_NO_VALUE = {"", "null", "NULL", "None", "NaN", "nan", "NA", "N/A", "n/a", "#N/A", "-"}
_X_ID = re.compile(r"\d{11,20}")


def dead_letter(source: str, position: int, reason: object, raw: str, time_ms: int) -> DeadLetter:
    return DeadLetter(
        key=digest(source, position, raw),
        time_ms=time_ms,
        source=source,
        position=position,
        reason=str(reason),
        raw=raw.rstrip("\n")[:_MAX_RAW_CHARACTERS],
    )


def _plain(field: str, value: object) -> str | None:
    if value is None:
        return None
    if type(value) is not str and isinstance(value, _NOT_PLAIN):
        raise BadRowError(f"{field} should be text or a number")
    text = str(value)
    limit = MAX_TEXT_CHARACTERS if field == "text" else MAX_FIELD_CHARACTERS
    if len(text) > limit:
        raise BadRowError(f"{field} is longer than {limit:,} characters")
    if field == "text":
        return text
    return None if (text := text.strip()) in _NO_VALUE else text


def _accounts(value: object) -> tuple[str, ...]:
    if not isinstance(value, list):
        return ()
    return tuple(filter(None, (_plain("accounts_named", name) for name in value[:_MAX_ACCOUNTS_NAMED])))


class PostParser:
    """Converts rows to posts.

    `columns` maps a field to its column where that has no usual name. With no `read_time`, times are ignored.
    A `live` source delivers posts as they are written, so one that gives no time was written on arrival.
    """

    def __init__(
        self, read_time: Callable[[str], int] | None, columns: Mapping[str, str] = {}, live: bool = False
    ) -> None:
        self._read_time = read_time
        self._live = live
        self._names = USUAL_COLUMNS | {field: [column_name(heading)] for field, heading in columns.items()}
        self.columns_in = lru_cache(maxsize=256)(self._columns_in)

    def _columns_in(self, headings: tuple[str, ...]) -> dict[str, str]:
        """Map each field to the heading that fills it."""
        by_name = {column_name(heading): heading for heading in reversed(headings)}
        columns = {field: headings[place] for field, place in find_columns(headings, self._names).items()}
        if column_name(columns.get("author", "")) in _HANDLE_COLUMNS and "name" in by_name:
            columns.setdefault("author_name", by_name["name"])
        if column_name(columns.get("created_at", "")) == "date" and "time" in by_name:
            columns["time_of_day"] = by_name["time"]
        return columns

    def __call__(self, row: Mapping[str, object], arrival_ms: int) -> Post:
        """Convert a row to a post, or raise BadRowError."""
        columns = self.columns_in(tuple(row))
        values = {field: _plain(field, row[name]) for field, name in columns.items() if field != "deleted"}
        get = values.get
        deleted = (
            _DELETIONS.get(str(row[columns["deleted"]]).strip().lower()) if "deleted" in columns else None
        )
        if (text := "" if deleted else get("text")) is None:
            raise BadRowError("has no text")

        when = " ".join(filter(None, (get("created_at"), get("time_of_day"))))
        if self._read_time and "created_at" in values and not (when or deleted):
            raise BadRowError(f"{columns['created_at']} is empty")
        claimed_ms = self._read_time(when) if when and self._read_time else None
        post_id, author = identifier(get("id")), identifier(get("author"))
        network = (get("network") or "").casefold() or None
        if not network and column_name(columns.get("id", "")) == "tweetid" and _X_ID.fullmatch(post_id or ""):
            network = "x"
        network = _NETWORK_ALIASES.get(network or "", network)
        if network and exact(post_id):
            # As a digest, since it may hold the author's name, and a key outlives an erasure.
            key = f"{network}:{digest(row['global_id']) if row.get('global_id') else post_id}"
        elif deleted:
            raise BadRowError("a deletion needs the post's network and id")
        else:
            key = digest(post_id, account(author or ""), claimed_ms, text.strip())

        url = get("url") or (f"https://x.com/i/status/{post_id}" if network == "x" and exact(post_id) else "")
        return Post(
            key=key,
            id=post_id or key,
            text=text,
            time_ms=arrival_ms if claimed_ms is None else min(claimed_ms, arrival_ms),
            dated=self._live and not deleted
            if claimed_ms is None
            else claimed_ms <= arrival_ms + _CLOCK_SKEW_MS,
            author=author,
            author_name=get("author_name") if author and get("author_name") != author else None,
            network=network,
            url=url if url.startswith(("https://", "http://")) else None,
            brand=get("brand"),
            reply_to=exact(identifier(get("reply_to"))),
            reply_to_author=get("reply_to_author"),
            repost_of=exact(identifier(get("repost_of"))),
            repost_of_author=get("repost_of_author"),
            followers=count("followers", get("followers")),
            reposts=count("reposts", get("reposts")),
            accounts_named=_accounts(row.get("accounts_named")),
            version=self._version(row.get("edit"), get("edited_at")),
            deleted=deleted,
        )

    def _version(self, number: object, edited_at: str | None) -> int:
        """Return a post's version: the edit's number on X, and its time on the other networks."""
        if edited_at and self._read_time:
            return self._read_time(edited_at)
        return number if isinstance(number, int) and 0 < number < _MAX_EDITS else 0
