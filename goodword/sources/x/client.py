"""The client of X's filtered stream, which bills each post."""

import time
from collections.abc import Iterator
from contextlib import suppress

import httpx
import msgspec

from goodword.domain.clock import now_ms
from goodword.domain.posts import Post
from goodword.sources import transport
from goodword.sources.base import Source, SourceOptions
from goodword.sources.batch import Checkpoint
from goodword.sources.parsing import MAX_LINE_CHARACTERS, Json, RawRow
from goodword.sources.transport import SourceError
from goodword.sources.x.parser import included_posts, v2_rows
from goodword.sources.x.rules import TAG, rules_for

TOKEN = "GOODWORD_X_TOKEN"
_FIELDS = {
    "tweet.fields": "created_at,author_id,in_reply_to_user_id,note_tweet,referenced_tweets,public_metrics",
    "expansions": "author_id,in_reply_to_user_id,referenced_tweets.id",
    "user.fields": "username,name,public_metrics",
}
_CAP_RECHECK_S = 600
_REFUSED_RULES_WAIT_S = 300


class _Bill(msgspec.Struct):
    """The month's spending, kept as the cursor so that it outlives a restart. X has no way to resume."""

    month: str = ""
    dollars: float = 0


def _lines(response: httpx.Response) -> Iterator[bytes]:
    """Split a response on line feeds alone, since a post's text can hold Unicode's other line ends."""
    rest = b""
    for chunk in response.iter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        yield from map(bytes.strip, lines)
        if len(rest) > MAX_LINE_CHARACTERS:
            raise SourceError(f"the server sent a line of over {MAX_LINE_CHARACTERS:,} bytes")


class X(Source):
    def __init__(self, options: SourceOptions) -> None:
        super().__init__(options)
        config = options.config
        self._settings = config.x
        self._url = f"{config.x.api.rstrip('/')}/2/tweets/search/stream"
        self._client = transport.http_client(Authorization=f"Bearer {transport.read_token(TOKEN, self.name)}")
        self._rules = list(dict.fromkeys(rules_for(config.brands)))
        self._latest: Json = {}

    def _change_rules(self, change: Json) -> None:
        errors = (
            transport.check_status(self._client.post(f"{self._url}/rules", json=change))
            .json()
            .get("errors", ())
        )
        if titles := {error.get("title", "no reason") for error in errors} - {"DuplicateRule"}:
            raise SourceError(
                f"X refused our rules ({', '.join(sorted(titles))[:100]})", _REFUSED_RULES_WAIT_S
            )

    def _sync_rules(self) -> None:
        """Make the stream's rules match the brands. Rules with another tag are someone else's, and stay."""
        present = transport.check_status(self._client.get(f"{self._url}/rules")).json().get("data", ())
        if stale := [
            rule["id"] for rule in present if rule.get("tag") == TAG and rule["value"] not in self._rules
        ]:
            self._change_rules({"delete": {"ids": stale}})
        if new := [value for value in self._rules if value not in {rule["value"] for rule in present}]:
            self._change_rules({"add": [{"value": value, "tag": TAG} for value in new]})

    def _check_cap(self, bill: _Bill) -> _Bill:
        if bill.month != (month := time.strftime("%Y-%m", time.gmtime())):
            return _Bill(month)
        if bill.dollars >= (cap := self._settings.monthly_dollars):
            raise SourceError(
                f"it has spent this month's ${cap:,.2f}: raise x.monthly_dollars", _CAP_RECHECK_S
            )
        return bill

    def _cost(self, line: Json) -> float:
        """Estimate a line's cost, with its included posts and users: X does not say if it bills those."""
        posts, users = 1 + len(included_posts(line)), len(line.get("includes", {}).get("users", ()))
        return posts * self._settings.dollars_a_post + users * self._settings.dollars_a_user

    def parent_of(self, post: Post) -> list[RawRow]:
        """Find the parent among the posts that the latest line included."""
        with suppress(KeyError, TypeError, ValueError):
            rows = v2_rows(included_posts(self._latest), self._latest)
            return [(0, row["id"], row) for row in rows if row["id"] == post.reply_to]
        return []

    def read(self, cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        bill = self._check_cap(msgspec.json.decode(cursor or "{}", type=_Bill))
        self._sync_rules()
        timeout = httpx.Timeout(transport.TIMEOUT_S, read=self._settings.silence_seconds)
        with self._client.stream("GET", self._url, params=_FIELDS, timeout=timeout) as response:
            transport.check_status(response)
            yield Checkpoint(cursor, now_ms())
            # A blank line is a keep-alive.
            for line in _lines(response):
                self._latest = {}
                with suppress(ValueError, TypeError, AttributeError):  # the line then becomes a dead letter
                    self._latest = msgspec.json.decode(line, type=Json)
                    bill.dollars = round(
                        bill.dollars + self._cost(self._latest) * ("data" in self._latest), 6
                    )
                if "errors" in self._latest and "data" not in self._latest:
                    break
                yield from self.rows_in(line) if line else ()
                yield Checkpoint(msgspec.json.encode(bill).decode(), now_ms())
                bill = self._check_cap(bill)
        raise SourceError("X ended the stream")
