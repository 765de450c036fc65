"""What the store keeps about the sources of posts."""

import re
from typing import Literal

from goodword.domain.identities import account
from goodword.domain.records import Record

_DID = re.compile(r"did:(?:plc|web):[\w.%-]+")


class Cursor(Record, frozen=True, kw_only=True):
    """Where the source named by `key` resumes."""

    collection = "cursors"
    value: str


class DeadLetter(Record, frozen=True, kw_only=True):
    """An input that could not be read, timed by its arrival."""

    collection = "dead_letters"
    source: str
    position: int
    reason: str
    raw: str

    @property
    def writer(self) -> str | None:
        """Known only of Bluesky's events, which name their author first."""
        return account(found[0]) if (found := _DID.search(self.raw)) else None


class SourceHealth(Record, frozen=True, kw_only=True):
    """The state of the source named by `key`, since `time_ms`."""

    collection = "sources"
    state: Literal["reading", "ended", "down"]
    replay: bool
    reason: str | None = None
