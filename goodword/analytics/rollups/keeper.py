"""Keeps the roll-ups current beside a wall, in a share of the time that leaves the monitor its pace."""

import logging
import threading
import time
from collections.abc import Callable

from goodword.analytics.rollups.ledger import Ledger, read_ledgers, total_mentions
from goodword.analytics.rollups.upkeep import refresh, summarise, unsummarised
from goodword.analytics.rollups.view import MAX_MENTIONS_WORKED, View
from goodword.domain.errors import GoodwordError
from goodword.domain.sources import SourceHealth
from goodword.store.base import Store
from goodword.store.changes import Change

log = logging.getLogger(__name__)

_POLL_SECONDS = 1
# After each job, it rests this many times as long as the job took.
_REFRESH_REST, _SUMMARY_REST = 5, 9
_MIN_SUMMARY_AGE_SECONDS = 10
_TIDY_SECONDS = 3600
# In a store this small, a request can always wait for a refresh.
_FEW_MENTIONS = 2000


class Keeper:
    """`on_change` is called once answers may have changed."""

    def __init__(self, store: Store, on_change: Callable[[], None]) -> None:
        self._store, self._on_change = store, on_change
        self._woken = threading.Event()
        self._stopped = self._caught_up = self._failing = False
        self._refresh_due = self._summary_due = self._tidy_due = 0.0
        # In a large store: the ledgers and the newest post's time, as of the last look.
        self._seen: tuple[dict[str, Ledger], int] | None = None
        self._summarised_at: dict[str, float] = {}
        self._thread = threading.Thread(target=self._run, name="roll-ups", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self, timeout_s: float) -> None:
        """A job that is cut short is done again, since the log still has it."""
        self._stopped = True
        self._woken.set()
        self._thread.join(timeout_s)

    def hurry(self) -> None:
        """Someone is waiting to see a change."""
        self._refresh_due = 0
        self._woken.set()

    def view(self) -> View:
        """Up to date where that is quick, or where it would otherwise mislead. Else a few seconds old."""
        view = View(self._store, self._ledgers)
        # On Elasticsearch each would make a request wait for a refresh of an index that is being written.
        if seen := self._seen:
            view.ledgers, view.newest_ms = seen
        return view

    def _ledgers(self, store: Store) -> dict[str, Ledger]:
        changes, ledgers = list(store.scan(Change)), read_ledgers(store)
        rolled_up = total_mentions(ledgers)
        if changes and self._is_worth_a_wait(rolled_up, sum(change.mentions for change in changes)):
            self._refresh()
            return read_ledgers(store)
        return ledgers

    def _is_worth_a_wait(self, rolled_up: int, backlog: int) -> bool:
        if rolled_up + backlog <= _FEW_MENTIONS or (not self._caught_up and backlog > rolled_up / 10):
            return True
        return rolled_up <= MAX_MENTIONS_WORKED and all(
            source.state != "reading" for source in self._store.scan(SourceHealth)
        )

    def _refresh(self) -> None:
        changed = refresh(self._store)
        view = View(self._store)
        is_large = total_mentions(view.ledgers) > MAX_MENTIONS_WORKED
        self._seen, self._caught_up = (view.ledgers, view.newest_ms) if is_large else None, True
        if changed:
            self._on_change()

    def _run(self) -> None:
        while not self._stopped:
            self._woken.clear()
            try:
                self._work()
                self._failing = False
            except Exception as error:
                if not self._failing and not self._stopped:
                    expected = isinstance(error, GoodwordError)
                    log.warning("the wall can't update its scores: %s", error, exc_info=not expected)
                self._failing = True
            self._woken.wait(_POLL_SECONDS)

    def _work(self) -> None:
        if (started := time.monotonic()) >= self._refresh_due:
            self._refresh_due = started
            self._refresh()
            # Unless someone has hurried it meanwhile.
            if self._refresh_due:
                self._refresh_due = started + (1 + _REFRESH_REST) * (time.monotonic() - started)
        if (started := time.monotonic()) >= self._summary_due:
            # The stalest first, and for no longer than a refresh can wait.
            for brand in sorted(
                unsummarised(self._store), key=lambda brand: self._summarised_at.get(brand, 0)
            ):
                now = time.monotonic()
                if (
                    now > started + _POLL_SECONDS
                    or now < self._summarised_at.get(brand, -now) + _MIN_SUMMARY_AGE_SECONDS
                ):
                    break
                summarise(self._store, brand)
                self._summarised_at[brand] = now
                self._on_change()
            self._summary_due = started + (1 + _SUMMARY_REST) * (time.monotonic() - started)
        if time.monotonic() >= self._tidy_due:
            self._store.tidy()
            self._tidy_due = time.monotonic() + _TIDY_SECONDS
