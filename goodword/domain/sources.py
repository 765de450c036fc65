"""What the store keeps about the sources of posts."""

import re
from typing import Literal

from msgspec import Struct

from goodword.domain.identities import account
from goodword.domain.records import Record

# The source of the posts that are pushed to us.
API = "the API"
_DID = re.compile(r"did:(?:plc|web):[\w.%-]+")


class Cursor(Record, frozen=True, kw_only=True):
    """Where the source named by `key` resumes."""

    collection = "cursors"
    value: str


class DeadLetter(Record, frozen=True, kw_only=True):
    """An input that could not be read, timed by its arrival."""

    collection = "dead_letters"
    indexed = ("account",)
    source: str
    position: int
    reason: str
    raw: str

    @property
    def account(self) -> str | None:
        """Its author, which is known only of Bluesky's events."""
        return account(found[0]) if (found := _DID.search(self.raw)) else None

    def possible_accounts(self) -> set[str]:
        """Who may have written it: any of its cells, between whichever delimiters."""
        splits = (re.split(delimiters, self.raw) for delimiters in ('[",;|\t]', '[";|\t]', '["\t]'))
        return {account(cell) for cells in splits for cell in cells}


class SourceHealth(Record, frozen=True, kw_only=True):
    """The state of the source named by `key`, since `time_ms`."""

    collection = "sources"
    state: Literal["reading", "ended", "down"]
    replay: bool
    reason: str | None = None


class Watermark(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The posts of `source` from before `until_ms` were all in the posts topic when this was sent."""

    source: str
    until_ms: int
    # By the clock: when that was so, and when the source last had posts in hand.
    at_ms: int
    busy_ms: int
    ended: bool = False
    # The source sends no watermarks of its own, so its time runs on from here at the pace of the clock.
    runs_on: bool = False
    # Those that the feed is meant to read for ever, which are down if its watermarks stop.
    networks: tuple[str, ...] = ()


class PartitionClock(Record, frozen=True, kw_only=True):
    """The watermarks that still count on the partition named by `key`, whose offsets have moved past them."""

    collection = "clocks"
    watermarks: tuple[Watermark, ...] = ()
    # Alerts may have been stored that the wall has not heard of.
    closing: bool = False


class Heartbeat(Record, frozen=True, kw_only=True):
    """At `time_ms`, this feed was reading the network named by `key`."""

    collection = "heartbeats"
    feed: str
    missed: bool = False
