"""The operations on records of any kind, from which the repositories are made."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from goodword.domain.mentions import Mention
from goodword.domain.records import R, Record
from goodword.store.filters import ALL_TIME, Period

# From a key and its stored record, if any, to the record to store. None leaves things as they are.
Update = Callable[[str, R | None], R | None]


def by_kind(records: Iterable[Record]) -> dict[type[Record], list[Any]]:
    kinds = defaultdict(list)
    for record in records:
        kinds[type(record)].append(record)
    return kinds


def changes(stored: Mapping[str, R | None], change: Update[R]) -> dict[str, R]:
    """Apply an update to what is stored under some keys, and give the records that it changes."""

    def revised(new: Any, old: R | None) -> Any:
        return replace(new, revision=old.revision + 1) if isinstance(old, Mention) else new

    results = ((key, change(key, old), old) for key, old in stored.items())
    return {key: revised(new, old) for key, new, old in results if new and new != old}


class RecordStore(ABC):
    """Safe to call from several threads. Every read sees all writes that have returned, in any process.

    Calls raise UnavailableError for a fault that may pass, and GoodwordError for one that won't.
    """

    @abstractmethod
    def write(self, put: Sequence[Record], delete: Sequence[Record] = ()) -> None:
        """Store and delete records, and return once that is durable.

        A mention replaces only a lower revision of itself, and a deleted one leaves a tombstone. A crash may
        leave a write half done, but kinds take effect in the order in which they appear, and deletions last.
        """

    @abstractmethod
    def update(self, kind: type[R], keys: Collection[str], change: Update[R]) -> dict[str, R]:
        """Change records so that no other writer's change is lost, and return them as they then stand.

        `change` is called again where another writer came first. A changed mention gets the next revision.
        """

    @abstractmethod
    def get(self, kind: type[R], keys: Collection[str]) -> dict[str, R]:
        """Read the records that exist, by key."""

    @abstractmethod
    def scan(
        self,
        kind: type[R],
        where: Mapping[str, Collection[str]] = {},
        period: Period = ALL_TIME,
        newest: int | None = None,
    ) -> Iterator[R]:
        """Read records of any kind but Mention by time and then key, or only the `newest`, newest first.

        `where` has the values that some of the kind's `indexed` attributes may have.
        """

    @abstractmethod
    def expire(self, kind: type[Record], before_ms: int) -> None:
        """Drop the older records of a kind, leaving no tombstones."""
