"""X's filtered stream, which bills each post."""

import time
from collections.abc import Iterator
from contextlib import suppress

import httpx
import msgspec

from goodword.domain.clock import now_ms
from goodword.domain.posts import Post
from goodword.sources import calls
from goodword.sources.base import Source, SourceOptions
from goodword.sources.batch import Checkpoint
from goodword.sources.calls import SourceError
from goodword.sources.parsing import MAX_LINE_CHARACTERS, Json, RawRow
from goodword.sources.x.parser import included_posts, v2_rows
from goodword.sources.x.rules import TAG, rules_for

TOKEN = "GOODWORD_X_TOKEN"
_FIELDS = {
    "tweet.fields": "created_at,author_id,in_reply_to_user_id,note_tweet,referenced_tweets,public_metrics",
    "expansions": "author_id,in_reply_to_user_id,referenced_tweets.id",
    "user.fields": "username,name,public_metrics",
}
_LOOK_AT_THE_MONTH_S = 600
_REFUSED_RULES_WAIT_S = 300


class _Bill(msgspec.Struct):
    """The cursor. X has no way to resume, but what was spent must outlive a restart."""

    month: str = ""
    dollars: float = 0


def _lines(answer: httpx.Response) -> Iterator[bytes]:
    """Split on line feeds alone, since a post's text can hold Unicode's other line ends."""
    rest = b""
    for chunk in answer.iter_bytes():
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
        self._client = calls.http_client(Authorization=f"Bearer {calls.secret(TOKEN, self.name)}")
        self._rules = list(dict.fromkeys(rules_for(config.brands)))
        self._latest: Json = {}

    def _change_rules(self, change: Json) -> None:
        errors = calls.checked(self._client.post(f"{self._url}/rules", json=change)).json().get("errors", ())
        if titles := {error.get("title", "no reason") for error in errors} - {"DuplicateRule"}:
            raise SourceError(
                f"X refused our rules ({', '.join(sorted(titles))[:100]})", _REFUSED_RULES_WAIT_S
            )

    def _keep_rules_in_step(self) -> None:
        """Rules with another tag are someone else's, and stay."""
        present = calls.checked(self._client.get(f"{self._url}/rules")).json().get("data", ())
        if stale := [
            rule["id"] for rule in present if rule.get("tag") == TAG and rule["value"] not in self._rules
        ]:
            self._change_rules({"delete": {"ids": stale}})
        if new := [value for value in self._rules if value not in {rule["value"] for rule in present}]:
            self._change_rules({"add": [{"value": value, "tag": TAG} for value in new]})

    def _within_the_cap(self, bill: _Bill) -> _Bill:
        if bill.month != (month := time.strftime("%Y-%m", time.gmtime())):
            return _Bill(month)
        if bill.dollars >= (cap := self._settings.monthly_dollars):
            raise SourceError(
                f"it has spent this month's ${cap:,.2f}: raise x.monthly_dollars", _LOOK_AT_THE_MONTH_S
            )
        return bill

    def _cost(self, line: Json) -> float:
        """X does not say whether what a line includes is billed too, so we count it."""
        posts, users = 1 + len(included_posts(line)), len(line.get("includes", {}).get("users", ()))
        return posts * self._settings.dollars_a_post + users * self._settings.dollars_a_user

    def parent_of(self, post: Post) -> list[RawRow]:
        """It came in the same line."""
        with suppress(KeyError, TypeError, ValueError):
            rows = v2_rows(included_posts(self._latest), self._latest)
            return [(0, row["id"], row) for row in rows if row["id"] == post.reply_to]
        return []

    def read(self, cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        bill = self._within_the_cap(msgspec.json.decode(cursor or "{}", type=_Bill))
        self._keep_rules_in_step()
        timeout = httpx.Timeout(calls.TIMEOUT_S, read=self._settings.silence_seconds)
        with self._client.stream("GET", self._url, params=_FIELDS, timeout=timeout) as answer:
            calls.checked(answer)
            yield Checkpoint(cursor, now_ms())
            # A blank line is a sign of life.
            for line in _lines(answer):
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
                bill = self._within_the_cap(bill)
        raise SourceError("X ended the stream")
