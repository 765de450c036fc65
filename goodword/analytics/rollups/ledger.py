"""The table of contents of a brand's roll-ups."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from goodword.domain.records import Derived
from goodword.store.base import Store
from goodword.store.changes import LATEST_MS


class Page(NamedTuple):
    """It holds the brand's mentions from its first until the next page's first."""

    first_ms: int
    mentions: int
    # More than one only where thousands share a moment, as in a file with no dates.
    parts: int = 1


class Ledger(Derived, frozen=True, kw_only=True):
    """Of the brand named by `key`."""

    collection = "ledgers"
    time_ms: int = 0
    # New at each change.
    version: str = ""
    weeks_ms: tuple[int, ...] = ()
    pages: tuple[Page, ...] = ()
    # No page holds a later mention.
    last_ms: int = LATEST_MS

    def page_numbers(self, since_ms: int | None, until_ms: int | None) -> range:
        """Of those that may hold a mention in the period."""
        starts = [page.first_ms for page in self.pages]
        first = 0 if since_ms is None else max(bisect_right(starts, since_ms) - 1, 0)
        return range(first, len(starts) if until_ms is None else bisect_left(starts, until_ms))

    def most_mentions(self, since_ms: int | None = None, until_ms: int | None = None) -> int:
        return sum(self.pages[number].mentions for number in self.page_numbers(since_ms, until_ms))

    def weeks_over(self, since_ms: int | None, until_ms: int | None) -> tuple[int, ...]:
        """The period's weeks, from the last that starts no later than it does."""
        first = 0 if since_ms is None else max(bisect_right(self.weeks_ms, since_ms) - 1, 0)
        return self.weeks_ms[first : None if until_ms is None else bisect_right(self.weeks_ms, until_ms)]


def read_ledgers(store: Store) -> dict[str, Ledger]:
    """Of the brands that have a mention, sorted."""
    return {ledger.key: ledger for ledger in sorted(store.scan(Ledger), key=lambda each: each.key)}


def total_mentions(ledgers: dict[str, Ledger]) -> int:
    return sum(ledger.most_mentions() for ledger in ledgers.values())
