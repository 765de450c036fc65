"""The interface that the SQLite and Elasticsearch stores share. One contract suite tests both."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Literal, Self, TypeVar

from msgspec import Struct

from goodword.analytics.formulas.image import Hour
from goodword.domain.mentions import Label, Mention
from goodword.domain.records import Record
from goodword.store.terms import Queue

R = TypeVar("R", bound=Record)
# Ties in time go by key. "person" is by brand, person and time, and "reach" by followers and then "newest".
Order = Literal["oldest", "newest", "person", "reach"]

# The revision of a tombstone, which no write can pass.
ERASED = 2**31 - 1


class MentionQuery(Struct, frozen=True, kw_only=True):
    brand: str | None = None
    # Any of these.
    brands: tuple[str, ...] | None = None
    # As `Post.person` spells it.
    person: str | None = None
    # Any of these, spelt the same way.
    people: tuple[str, ...] | None = None
    label: Label | None = None
    # Complaints that wait for an answer, or that were marked as handled.
    queue: Queue | None = None
    # Of `store.terms`: a mention must have one of each group.
    terms: tuple[tuple[str, ...], ...] = ()
    since_ms: int | None = None
    # The first moment that is left out.
    until_ms: int | None = None
    # Only those that come after the one with this time and key, in the order "newest".
    before: tuple[int, str] | None = None
    order: Order = "oldest"
    offset: int = 0
    limit: int | None = None


def hours_from(rows: Iterable[tuple[int, str, int, int]]) -> list[Hour]:
    """Each row has an hour's start, a label or "unscored", its mentions and their checksum. Oldest first."""
    hours = []
    for start_ms, grouped in groupby(rows, key=lambda row: row[0]):
        _, labels, counts, checksums = zip(*grouped, strict=True)
        hours.append(Hour(start_ms, **dict(zip(labels, counts, strict=True)), checksum=sum(checksums)))
    return hours


class Store(ABC):
    """Safe to call from several threads. Every read sees all writes that have returned, in any process.

    Calls raise UnavailableError for a fault that may pass, and GoodwordError for one that won't.
    """

    @abstractmethod
    def write(self, put: Sequence[Record], delete: Sequence[Record] = ()) -> None:
        """Return once the changes are durable.

        A mention replaces only a lower revision of itself. A deleted mention leaves a tombstone with no
        text or author, so that a replay can't bring it back. A crash may leave a write half done, but
        kinds of record take effect in the order in which they first appear, and deletions last.
        Whatever changes the mentions also stores a `Change`.
        """

    @abstractmethod
    def set_aside(self, mentions: Sequence[Mention]) -> None:
        """Remove these revisions of them, leaving no tombstones."""

    @abstractmethod
    def bury(self, mention_keys: Collection[str]) -> None:
        """Delete the mentions with these keys, stored or not."""

    @abstractmethod
    def tombstones(self) -> Iterator[str]:
        """The keys of the deleted mentions."""

    @abstractmethod
    def get(self, kind: type[R], keys: Collection[str]) -> dict[str, R]:
        """The records that exist, by key."""

    @abstractmethod
    def scan(self, kind: type[R], groups: Collection[str] | None = None) -> Iterator[R]:
        """Records of any kind but Mention, by time and then key."""

    @abstractmethod
    def latest(
        self,
        kind: type[R],
        limit: int,
        groups: Collection[str] | None = None,
        until_ms: int | None = None,
        unresolved: bool = False,
    ) -> list[R]:
        """The end of a scan, newest first. It may be cut at a time, or kept to the `unresolved`."""

    @abstractmethod
    def written_by(self, kind: type[R], people: Collection[str]) -> Iterator[R]:
        """Records of any kind but Mention, whose `writer` is one of these."""

    @abstractmethod
    def expire(self, kind: type[Record], before_ms: int) -> None:
        """Drop the older records of a kind, leaving no tombstones."""

    @abstractmethod
    def revisions(self, mention_keys: Collection[str]) -> dict[str, int]:
        """The revision of each of these mentions that is stored, or ERASED."""

    @abstractmethod
    def mentions(self, query: MentionQuery) -> Iterator[Mention]:
        """Streams, so that any number takes little memory. Writes made meanwhile may or may not show."""

    @abstractmethod
    def count(self, query: MentionQuery) -> int:
        """Whatever its offset and limit."""

    @abstractmethod
    def brands(self) -> list[str]:
        """The brands that have a mention, sorted."""

    @abstractmethod
    def hours(self, brand: str, since_ms: int | None = None, until_ms: int | None = None) -> list[Hour]:
        """The brand's mentions counted by hour, oldest first, without empty hours. Bounds are whole hours."""

    @contextmanager
    def snapshot(self) -> Iterator["Store"]:
        """For one thread to read from. Where the store can, it shows one moment throughout."""
        yield self

    def tidy(self) -> None:  # noqa: B027 (a store that tidies itself needs none)
        """Take the words of removed mentions out of the text index's files. It may be slow."""

    @abstractmethod
    def purge(self) -> None:
        """Ask that what was deleted be gone from the disk too."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
