"""A repository for each kind of record, with the look-ups that the kind has."""

from collections.abc import Collection, Iterator
from typing import Generic, TypeVar

from goodword.domain.alerts import Alert, DetectorState, Forecast, Handling, Notice
from goodword.domain.deliveries import Receipt, Subscription
from goodword.domain.identities import BrandIdentity, Erasure, LastErasure
from goodword.domain.links import Expansion, Lookup
from goodword.domain.mentions import Mention, Tombstone
from goodword.domain.posts import Alias, Premise, StoredPost, WaitingReply, Withdrawal
from goodword.domain.records import Lease, R, Record
from goodword.domain.scores import AdvocateScore, ImageDay, ScorePoint, ScoreRebuild
from goodword.domain.sources import Cursor, DeadLetter, Heartbeat, PartitionClock, SourceHealth
from goodword.store.filters import ALL_TIME, Period
from goodword.store.records import RecordStore, Update

P = TypeVar("P", bound=StoredPost)


class Repository(Generic[R]):
    """The records of one kind. Those of several kinds are written together by `Store.write`."""

    def __init__(self, store: RecordStore, kind: type[R]) -> None:
        self._store, self.kind = store, kind

    def get(self, keys: Collection[str]) -> dict[str, R]:
        return self._store.get(self.kind, keys)

    def one(self, key: str) -> R | None:
        return self.get([key]).get(key)

    def all(self) -> Iterator[R]:
        return self._store.scan(self.kind)

    def update(self, keys: Collection[str], change: Update[R]) -> dict[str, R]:
        return self._store.update(self.kind, keys, change)

    def expire(self, before_ms: int) -> None:
        self._store.expire(self.kind, before_ms)

    def _having(self, period: Period = ALL_TIME, **where: Collection[str]) -> Iterator[R]:
        return self._store.scan(self.kind, where, period) if all(where.values()) else iter(())


class ByBrand(Repository[R]):
    def of(self, brands: Collection[str], period: Period = ALL_TIME) -> Iterator[R]:
        return self._having(period, brand=brands)


class ByAccount(Repository[R]):
    def by(self, accounts: Collection[str]) -> Iterator[R]:
        """Those that hold the words or the name of one of these accounts, on any network."""
        return self._having(account=accounts)


class Posts(ByAccount[P]):
    def at(self, addresses: Collection[str]) -> Iterator[P]:
        return self._having(address=addresses)

    def replying_to(self, addresses: Collection[str]) -> Iterator[P]:
        return self._having(parent_address=addresses)


class Alerts(ByBrand[Alert]):
    def latest(
        self, limit: int, brand: str | None = None, period: Period = ALL_TIME, unresolved: bool = False
    ) -> list[Alert]:
        """The last to open, newest first."""
        where = {"brand": [brand]} if brand else {}
        where |= {"state": ["open", "escalated"]} if unresolved else {}
        return list(self._store.scan(Alert, where, period, limit))


class AdvocateScores(ByBrand[AdvocateScore], ByAccount[AdvocateScore]):
    pass


class Receipts(Repository[Receipt]):
    def in_thread(self, thread: str) -> Iterator[Receipt]:
        return self._having(thread=[thread])


class Lookups(Repository[Lookup]):
    def named(self, name: str) -> Iterator[Lookup]:
        return self._having(name=[name])


class Repositories(RecordStore):
    def __init__(self) -> None:
        self.brand_identities = Repository(self, BrandIdentity)
        self.erasures = Repository(self, Erasure)
        self.last_erasure = Repository(self, LastErasure)
        self.withdrawals = Repository(self, Withdrawal)
        self.aliases = Repository(self, Alias)
        self.premises = Posts(self, Premise)
        self.waiting_replies = Posts(self, WaitingReply)
        self.dead_letters = ByAccount(self, DeadLetter)
        self.cursors = Repository(self, Cursor)
        self.source_health = Repository(self, SourceHealth)
        self.heartbeats = Repository(self, Heartbeat)
        self.partition_clocks = Repository(self, PartitionClock)
        self.detector_states = Repository(self, DetectorState)
        self.forecasts = ByBrand(self, Forecast)
        self.alerts = Alerts(self, Alert)
        self.handlings = Repository(self, Handling)
        self.notices = Repository(self, Notice)
        self.receipts = Receipts(self, Receipt)
        self.subscriptions = Repository(self, Subscription)
        self.image_days = Repository(self, ImageDay)
        self.score_points = ByBrand(self, ScorePoint)
        self.advocate_scores = AdvocateScores(self, AdvocateScore)
        self.score_rebuilds = Repository(self, ScoreRebuild)
        self.lookups = Lookups(self, Lookup)
        self.expansions = Repository(self, Expansion)
        self.leases = Repository(self, Lease)

    @property
    def kinds(self) -> dict[str, type[Record]]:
        """Every kind of record that is stored, by its collection."""
        kinds: list[type[Record]] = [Mention, Tombstone]
        kinds += (each.kind for each in vars(self).values() if isinstance(each, Repository))
        return {kind.collection: kind for kind in kinds}
