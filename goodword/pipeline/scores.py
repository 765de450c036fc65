"""Keeps the scores that are written down in step with the mentions: each day's weights, and Kibana's rows."""

import threading
import time
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from goodword.analytics.history import History
from goodword.analytics.people import AdvocateRow, advocate_rows
from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.domain.batching import batched
from goodword.domain.clock import now_ms
from goodword.domain.identities import Person, account, digest
from goodword.domain.mentions import Mention, Removal
from goodword.domain.records import Record
from goodword.domain.scores import AdvocateScore, ScorePoint, ScoreRebuild
from goodword.domain.times import DAY_MS, floor_ms, to_ms
from goodword.pipeline.erase import erasure_keys
from goodword.pipeline.metrics import BATCH_SECONDS
from goodword.store.base import Store
from goodword.store.filters import EARLIEST_MS, Is, Period

_RECORDS_A_WRITE = 5000
_REST_PER_SECOND_OF_WORK = 9
# With more of a brand's authors changed than this, all of them are scored again.
_MAX_ACCOUNTS = 20_000


class _Stale(NamedTuple):
    """What has changed of one brand. `accounts` is None where any may have."""

    since_ms: int
    accounts: set[str] | None


class ScoreWriter:
    """Safe to call from several threads. `note` never waits for the store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stale: dict[str, _Stale] = {}
        self._noting = threading.Lock()
        # Or a slow flush could write over a later one.
        self._writing = threading.Lock()
        self._due_s = 0.0

    @property
    def is_behind(self) -> bool:
        return bool(self._stale)

    def _add(self, brand: str, since_ms: int, accounts: set[str] | None) -> None:
        with self._noting:
            known_ms, known = self._stale.get(brand) or _Stale(since_ms, set())
            if known is None or accounts is None or len(known) > _MAX_ACCOUNTS:
                known = None
            else:
                known |= accounts
            self._stale[brand] = _Stale(min(known_ms, since_ms), known)

    def note(self, records: Iterable[Record]) -> None:
        """Remember the mentions that have been stored or removed, of some records that were announced."""
        for record in records:
            each = Removal.of(record) if isinstance(record, Mention) else record
            if isinstance(each, Removal | AdvocateScore):
                self._add(each.brand, each.time_ms, {each.account})

    def rebuild(self) -> None:
        """Write every score, as after a crash that lost what was noted."""
        # A brand whose last mention has gone is named only by its scores.
        for brand in {*self._store.brands(), *(point.brand for point in self._store.score_points.all())}:
            self._add(brand, EARLIEST_MS, None)
        self.flush()

    def flush(self, due_every_s: float | None = None) -> None:
        """Write the scores that are stale. After a failure they are still remembered.

        With `due_every_s` it does so only that often, and in at most a tenth of the time.
        """
        if not self._stale or (due_every_s and time.monotonic() < self._due_s):
            return
        with self._writing, BATCH_SECONDS.labels("snapshots").time():
            with self._noting:
                stale, self._stale = self._stale, {}
            started_s = time.monotonic()
            try:
                for each in Selection(View(self._store), tuple(stale)).each_brand():
                    self._write(each, *stale[each.brand])
            except BaseException:
                for brand, own in stale.items():
                    self._add(brand, *own)
                raise
            rest_s = _REST_PER_SECOND_OF_WORK * (time.monotonic() - started_s)
            self._due_s = time.monotonic() + max(due_every_s or 0, rest_s)

    def _write(self, selection: Selection, since_ms: int, accounts: set[str] | None) -> None:
        # A day's posts are weighed together, and a score carries over to every hour after it.
        brand, period = selection.brand, Period(floor_ms(since_ms, DAY_MS))
        days = History(selection, saves=True).days(brand, period)
        if not self._store.serves_kibana:
            return
        points = [
            ScorePoint(
                key=digest(brand, hour.start_ms),
                time_ms=hour.start_ms,
                brand=brand,
                counts=hour.counts,
                image=image,
            )
            for day in days
            for hour, image in zip(day.hours, day.images, strict=True)
            if hour.start_ms >= period.since_ms
        ]
        stored = {point.key: point for point in self._store.score_points.of([brand], period)}
        self._store.write(
            [point for point in points if stored.pop(point.key, None) != point], list(stored.values())
        )
        # A silent author's score fades too.
        rebuild = self._store.score_rebuilds.one(brand)
        if accounts is not None and rebuild and now_ms() - rebuild.time_ms < DAY_MS:
            old = (each for each in self._store.advocate_scores.by(accounts) if each.brand == brand)
            self._write_advocates(selection.where(Is("account", *accounts)), old)
        else:
            self._write_advocates(selection, self._store.advocate_scores.of([brand]))
            self._store.write([ScoreRebuild(key=brand, time_ms=now_ms())])

    def _write_advocates(self, selection: Selection, old: Iterable[AdvocateScore]) -> None:
        stale = {score.key: score for score in old}
        for rows in batched(advocate_rows(selection), _RECORDS_A_WRITE):
            self._store.write(scores := [_advocate_score(selection, row) for row in rows])
            # A person who was forgotten between our read and our write would otherwise get their name back.
            keys = {score: erasure_keys(score.network, score.account) for score in scores}
            erased = self._store.erasures.get([key for own in keys.values() for key in own])
            for score, own in keys.items():
                stale[score.key] = score
                if erased.keys().isdisjoint(own):
                    del stale[score.key]
        self._store.write([], list(stale.values()))


def _advocate_score(selection: Selection, row: AdvocateRow) -> AdvocateScore:
    person = Person(row["source"], account(row["author"]))
    return AdvocateScore(
        key=digest(selection.brand, *person),
        time_ms=to_ms(datetime.fromisoformat(row["last_post_at"])),
        brand=selection.brand,
        network=person.network,
        account=person.account,
        author=row["author"],
        score=row["score"],
        standing=row["standing"],
        posts=row["posts"],
        as_of_ms=selection.end_ms - 1,
    )
