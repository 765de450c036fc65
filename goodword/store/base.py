"""The interface that the SQLite and Elasticsearch stores share. One contract suite tests both."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, Self

from goodword.domain.mentions import Mention
from goodword.store.filters import EVERYTHING, Filter
from goodword.store.repositories import Repositories

# Ties in time go by key. "reach" is by followers, and then as "newest".
Order = Literal["oldest", "newest", "reach"]
# A mention's time and key.
Place = tuple[int, str]
_MENTIONS_A_PAGE = 1000


class Store(Repositories):
    """The mention index, and the repositories. Excluded mentions are left out, unless they are asked for."""

    # Kibana can't compute the scores, and needs them written down.
    serves_kibana = False

    @abstractmethod
    def mentions(
        self,
        filter_: Filter = EVERYTHING,
        order: Order = "oldest",
        limit: int | None = None,
        *,
        offset: int = 0,
        after: Place | None = None,
        with_excluded: bool = False,
    ) -> Iterator[Mention]:
        """Stream the mentions that match, or only those that come `after` one in an order of time."""

    @abstractmethod
    def count(self, filter_: Filter = EVERYTHING) -> int:
        """Count the mentions that match."""

    @abstractmethod
    def aggregate(
        self, filter_: Filter, by: Sequence[str], sums: Sequence[str] = (), every_ms: int = 0
    ) -> list[list[Any]]:
        """Group the mentions that match by some columns and, with `every_ms`, by steps of time since 1970.

        A row has the group's values, its step's start, its count and its sums. A mention counts once under
        each of its values, and so not at all if it has none. The rows come in no set order.
        """

    @abstractmethod
    def columns(self, filter_: Filter, names: Sequence[str], newest: int | None = None) -> list[list[Any]]:
        """Read single-valued columns of all matches or of the `newest`, oldest first, to weigh each post."""

    @abstractmethod
    def brands(self) -> list[str]:
        """List the ids of the brands that have a mention, sorted."""

    def pages(self, filter_: Filter, order: Order, with_excluded: bool = False) -> Iterator[list[Mention]]:
        """Read mentions page by page, so that a slow reader holds nothing open in the store."""
        after = None
        while page := list(
            self.mentions(filter_, order, _MENTIONS_A_PAGE, after=after, with_excluded=with_excluded)
        ):
            yield page
            after = page[-1].time_ms, page[-1].key

    @contextmanager
    def snapshot(self) -> Iterator["Store"]:
        """Give a store for one thread to read from. Where it can, it shows one moment throughout."""
        yield self

    def tidy(self) -> None:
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
