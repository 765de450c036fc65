"""The interface that the SQLite and Elasticsearch stores share. One contract suite tests both."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, Self, TypeVar

from msgspec import Struct

from goodword.records import Label, Mention, Record
from goodword.scores.image import Hour

R = TypeVar("R", bound=Record)

# The revision of a tombstone, which no write can pass.
ERASED = 2**31 - 1


class MentionQuery(Struct, frozen=True, kw_only=True):
    brand: str | None = None
    # As `Post.person` spells it.
    person: str | None = None
    # Any of these, spelt the same way.
    people: tuple[str, ...] | None = None
    label: Label | None = None
    since_ms: int | None = None
    # The first moment that is left out.
    until_ms: int | None = None
    # Ties in time go by key. "person" is by brand, then person, then time.
    order: Literal["oldest", "newest", "person"] = "oldest"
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
        """

    @abstractmethod
    def get(self, kind: type[R], keys: Collection[str]) -> dict[str, R]:
        """The records that exist, by key."""

    @abstractmethod
    def scan(self, kind: type[R], groups: Collection[str] | None = None) -> Iterator[R]:
        """Records of any kind but Mention, by time and then key."""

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
    def brands(self) -> list[str]:
        """The brands that have a mention, sorted."""

    @abstractmethod
    def hours(self, brand: str) -> list[Hour]:
        """The brand's mentions counted by hour, oldest first. Empty hours are left out."""

    @abstractmethod
    def purge(self) -> None:
        """Ask that what was deleted be gone from the disk too."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
