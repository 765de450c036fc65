"""Keeps the scores that are written down for Kibana in step with the mentions."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from threading import Lock

from goodword.analytics.formulas.advocates import advocacies
from goodword.analytics.formulas.history import image_history
from goodword.analytics.formulas.image import Hour
from goodword.analytics.results import newest_ms
from goodword.domain.batching import batched
from goodword.domain.identities import digest
from goodword.domain.mentions import Mention
from goodword.domain.records import Erasure, Record
from goodword.domain.snapshots import AdvocateScore, ScorePoint, advocate_stub, score_point
from goodword.domain.times import DAY_MS, HOUR_MS, floor_ms
from goodword.store.base import MentionQuery, Store

_RECORDS_A_WRITE = 5000
_MIN_REST_SECONDS = 5
# A silent author's score fades too.
_REBUILD_SECONDS = 24 * 3600
_REST_PER_SECOND_OF_WORK = 9


class _Changes:
    """The hours and people to recompute, by brand. Past its limit, it knows only that all may be stale."""

    def __init__(self, limit: int) -> None:
        self.hours: dict[str, set[int]] = defaultdict(set)
        self.people: dict[str, set[str]] = defaultdict(set)
        self.overflowed = False
        self._room = limit

    def add(self, brand: str, hours: Iterable[int], people: Iterable[str]) -> None:
        if self.overflowed:
            return
        known_hours, known_people = self.hours[brand], self.people[brand]
        self._room += len(known_hours) + len(known_people)
        known_hours.update(hours)
        known_people.update(people)
        self._room -= len(known_hours) + len(known_people)
        if self._room < 0:
            self.overflowed = True
            self.hours.clear()
            self.people.clear()

    def merge(self, other: "_Changes") -> None:
        self.overflowed |= other.overflowed
        for brand, hours in other.hours.items():
            self.add(brand, hours, other.people[brand])


class Snapshots:
    """Safe to call from several threads. `note` never waits for the store."""

    def __init__(self, store: Store, most_remembered: int = 200_000) -> None:
        self._store = store
        self._most_remembered = most_remembered
        self._changes = _Changes(most_remembered)
        self._noting = Lock()
        # Or a slow flush could write over a later one.
        self._writing = Lock()
        self._due = 0.0
        self._rebuilt_s: dict[str, float] = defaultdict(time.monotonic)

    def note(self, mentions: Iterable[Mention]) -> None:
        """Call once the mentions' write or deletion has returned. Too many make a flush rebuild all."""
        for mention in mentions:
            people = (mention.post.person,) if mention.post.author else ()
            with self._noting:
                self._changes.add(mention.brand, (floor_ms(mention.time_ms, HOUR_MS),), people)

    def flush(self) -> None:
        """Recompute what was noted. After a failure it is still remembered, so the call can be made again."""
        with self._writing:
            with self._noting:
                changes, self._changes = self._changes, _Changes(self._most_remembered)
            try:
                if changes.overflowed:
                    self._rebuild_all()
                elif changes.hours:
                    self._refresh(changes)
                    for brand in changes.hours:
                        if time.monotonic() - self._rebuilt_s[brand] > _REBUILD_SECONDS:
                            self._rebuild(brand)
            except BaseException:
                with self._noting:
                    self._changes.merge(changes)
                raise

    def flush_if_due(self) -> None:
        """A flush that takes at most a tenth of the time, since each reads its authors' whole past again."""
        started = time.monotonic()
        if started >= self._due:
            self.flush()
            ended = time.monotonic()
            self._due = ended + max(_MIN_REST_SECONDS, _REST_PER_SECOND_OF_WORK * (ended - started))

    def rebuild_all(self) -> None:
        """As after a crash that lost what was noted."""
        with self._writing:
            self._rebuild_all()

    def _refresh(self, changes: _Changes) -> None:
        as_of_ms = newest_ms(self._store)
        points: list[Record] = []
        advocates: list[AdvocateScore] = []
        gone: list[Record] = []
        for brand, changed_hours in changes.hours.items():
            history = self._history(brand)
            # A day's posts are weighed together, and a score carries over to every point after it.
            earliest_ms = floor_ms(min(changed_hours), DAY_MS)
            points += [point for point in history if point.time_ms >= earliest_ms]
            emptied = changed_hours - {point.time_ms for point in history}
            gone += [score_point(brand, Hour(start_ms)) for start_ms in emptied]
            if people := changes.people[brand]:
                scores = list(self._advocates(brand, tuple(people), as_of_ms))
                advocates += scores
                gone += [
                    advocate_stub(brand, person) for person in people - {score.person for score in scores}
                ]
        self._store.write([*points, *advocates], gone)
        self._drop_forgotten(advocates)

    def _rebuild_all(self) -> None:
        # A brand whose last mention has gone is named only by its snapshots.
        for brand in {*self._store.brands(), *snapshot_brands(self._store)}:
            self._rebuild(brand)

    def _rebuild(self, brand: str) -> None:
        stale = {score.person for score in self._store.scan(AdvocateScore, [brand])}
        scores = self._advocates(brand, None, newest_ms(self._store))
        for batch in batched(scores, _RECORDS_A_WRITE):
            self._store.write(batch)
            self._drop_forgotten(batch)
            stale -= {score.person for score in batch}
        history = self._history(brand)
        kept = {point.key for point in history}
        emptied = [point for point in self._store.scan(ScorePoint, [brand]) if point.key not in kept]
        self._store.write(history, [*(advocate_stub(brand, person) for person in stale), *emptied])
        self._rebuilt_s[brand] = time.monotonic()

    def _history(self, brand: str) -> list[ScorePoint]:
        return [score_point(brand, hour, image) for hour, image in image_history(self._store, brand)]

    def _advocates(
        self, brand: str, people: tuple[str, ...] | None, as_of_ms: int
    ) -> Iterator[AdvocateScore]:
        found = self._store.mentions(MentionQuery(brand=brand, people=people, order="person"))
        for mentions, (score, standing, *_) in advocacies((m for m in found if m.post.author), as_of_ms):
            latest = mentions[-1]
            yield AdvocateScore(
                key=digest(brand, latest.post.person),
                time_ms=latest.time_ms,
                group=brand,
                brand=brand,
                person=latest.post.person,
                author=latest.post.author or "",
                score=score,
                standing=standing,
                posts=len(mentions),
                as_of_ms=as_of_ms,
            )

    def _drop_forgotten(self, written: Collection[AdvocateScore]) -> None:
        """An author forgotten between our read and our write would otherwise get their name back."""
        erased = self._store.get(Erasure, {digest(score.person) for score in written})
        self._store.write([], [score for score in written if digest(score.person) in erased])


def snapshot_brands(store: Store) -> set[str]:
    """Empty for a store in which nobody keeps snapshots."""
    return {point.brand for point in store.scan(ScorePoint)}
