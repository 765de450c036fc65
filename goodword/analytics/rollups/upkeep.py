"""Bringing the roll-ups up to date with the log of changes. Any number of processes may do it at once."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import uuid4

from msgspec.structs import replace

from goodword.analytics.rollups import view as views
from goodword.analytics.rollups.history import refreshed_weeks
from goodword.analytics.rollups.ledger import Ledger, total_mentions
from goodword.analytics.rollups.pages import refreshed_pages
from goodword.analytics.rollups.view import View, blank_summaries
from goodword.domain.records import Derived, Record
from goodword.store.base import Store
from goodword.store.changes import Change, Span, change_over

# Two threads would only repeat each other's work.
_REFRESHING = threading.RLock()


class Turn(Derived, frozen=True, kw_only=True):
    """Names the last refresh to begin."""

    collection = "turns"
    key: str = "refresh"
    time_ms: int = 0
    holder: str


class Summarised(Derived, frozen=True, kw_only=True):
    """The summaries of the brand named by `key` are of this ledger, and of periods that end at `time_ms`."""

    collection = "summarised"
    version: str


@contextmanager
def _dealing_with(store: Store, changes: Sequence[Change]) -> Iterator[None]:
    """A refresh that another overtook may have written over newer figures, so its work stays logged."""
    store.write([turn := Turn(holder=uuid4().hex)])
    yield
    overtaken = store.get(Turn, [turn.key]).get(turn.key) != turn
    store.write([change_over(each.spans, each.mentions) for each in changes if overtaken], changes)


def _refresh_brand(store: Store, ledger: Ledger, spans: list[Span]) -> None:
    weeks_ms, weeks, old_weeks = refreshed_weeks(store, ledger, min(spans)[0])
    ledger, sheets, old_sheets = refreshed_pages(store, ledger, spans)
    put: list[Record] = [*weeks, *sheets]
    delete: list[Record] = [*old_weeks, *old_sheets]
    if ledger.pages:
        put.append(replace(ledger, version=uuid4().hex, weeks_ms=weeks_ms))
    else:
        delete += [*blank_summaries(ledger.key), Summarised(key=ledger.key, time_ms=0, version=""), ledger]
    store.write(put, delete)


def refresh(store: Store) -> bool:
    """The weeks and sheets. Returns whether there was anything to do."""
    with _REFRESHING:
        return _refresh(store)


def _refresh(store: Store) -> bool:
    if not (changes := list(store.scan(Change))):
        return False
    spans: dict[str, list[Span]] = defaultdict(list)
    for change in changes:
        for brand, own in change.spans.items():
            spans[brand] += own
    with _dealing_with(store, changes):
        for brand, own in spans.items():
            _refresh_brand(store, store.get(Ledger, [brand]).get(brand) or Ledger(key=brand), own)
    return True


def unsummarised(store: Store) -> list[str]:
    """The brands whose summaries are out of date. A small store needs none."""
    view = View(store)
    ledgers = view.ledgers
    done = {each.key: (each.version, each.time_ms) for each in store.scan(Summarised)}
    if not done and total_mentions(ledgers) <= views.MAX_MENTIONS_WORKED:
        return []
    return [brand for brand, ledger in ledgers.items() if done.get(brand) != (ledger.version, view.end_ms)]


def summarise(store: Store, brand: str) -> None:
    """Whoever writes last also says what they read, so summaries that are overtaken get made again."""
    view = View(store)
    if ledger := view.ledgers.get(brand):
        store.write(
            [*view.summarise(brand), Summarised(key=brand, time_ms=view.end_ms, version=ledger.version)]
        )


def settle(store: Store) -> None:
    """Everything, as of the call."""
    refresh(store)
    for brand in unsummarised(store):
        summarise(store, brand)


def settle_if_kept(store: Store) -> None:
    """After a removal, since the roll-ups hold the words of opinions."""
    if any(store.scan(Ledger)):
        settle(store)


def leave_settled(store: Store) -> None:
    """For when no wall is running. It starts no roll-ups that a wall could make in a moment."""
    is_long = sum(change.mentions for change in store.scan(Change)) > views.MAX_MENTIONS_WORKED
    (settle if is_long else settle_if_kept)(store)
    store.tidy()
