"""Adding one store's contents to another, so that neither loses anything and doing it twice changes nothing.

Whatever either store has deleted or erased stays gone.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from goodword.analytics.rollups.upkeep import settle
from goodword.domain.alerts import DetectorState, Forecast
from goodword.domain.batching import batched
from goodword.domain.identities import digest
from goodword.domain.mentions import Correction, Mention
from goodword.domain.posts import Premise, WaitingReply, Withdrawal
from goodword.domain.records import Erasure, Record
from goodword.domain.sources import DeadLetter
from goodword.pipeline.amendments import amend, reconcile
from goodword.pipeline.erase import possible_authors, void_check
from goodword.pipeline.snapshots import Snapshots
from goodword.store.base import MentionQuery, Store
from goodword.store.contents import Kinds, Tombstone, is_empty

_RECORDS_A_WRITE = 2000
_HOLD_TEXT: Kinds = (Correction, Premise, WaitingReply, DeadLetter)


def _void(store: Store, records: Sequence[Any]) -> list[Record]:
    """Those that must not be kept, of some records of one kind."""
    if isinstance(records[0], DeadLetter):
        erased = {erasure.key for erasure in store.scan(Erasure)}
        return [
            each for each in records if erased and not erased.isdisjoint(map(digest, possible_authors(each)))
        ]
    if not isinstance(records[0], (Mention, *_HOLD_TEXT)):
        return []
    is_void = void_check(store, [record.post for record in records])
    return [record for record in records if is_void(record.post)]


def _recency(record: Record) -> tuple[int, ...]:
    if isinstance(record, DetectorState):
        # A cluster that was tried out before the move is further on, and knows nothing.
        return not record.learning, record.time_ms
    if isinstance(record, Premise | WaitingReply):
        return (record.post.version,)
    return (getattr(record, "updated_ms", record.time_ms),)


def _to_keep(theirs: Record, ours: Record | None) -> Record:
    if isinstance(theirs, Withdrawal) and isinstance(ours, Withdrawal):
        return replace(
            max(ours, theirs, key=_recency),
            versions=tuple(sorted({*ours.versions, *theirs.versions})),
            deleted=ours.deleted or theirs.deleted,
        )
    if isinstance(theirs, Forecast) and isinstance(ours, Forecast):
        return replace(ours, hours=theirs.hours | ours.hours)
    return max(ours, theirs, key=_recency) if ours else theirs


def _add(store: Store, kind: type[Record], records: Sequence[Record]) -> None:
    if kind is Tombstone:
        store.bury([record.key for record in records])
        return
    void = {record.key for record in _void(store, records)}
    records = [record for record in records if record.key not in void]
    # The store itself keeps a mention's highest revision.
    ours = {} if kind is Mention else store.get(kind, [record.key for record in records])
    kept = (_to_keep(record, ours.get(record.key)) for record in records)
    store.write([record for record in kept if record != ours.get(record.key)])


def _cross_check(store: Store) -> None:
    """Each store's deletions, erasures and corrections now apply to the other's posts too."""
    for records in (store.mentions(MentionQuery()), *(store.scan(kind) for kind in _HOLD_TEXT)):
        for batch in batched(records, _RECORDS_A_WRITE):
            store.write([], _void(store, batch))
            amend(store, [each for each in batch if isinstance(each, Mention)])
            reconcile(store, [each.key for each in batch if isinstance(each, Correction)])


def merge(records: Iterable[Record], store: Store, for_kibana: bool) -> Counter[type[Record]]:
    """`records` are in the order of `contents`. Nothing else may be writing. Returns how many were read."""
    was_empty, counts = is_empty(store), Counter[type[Record]]()
    for kind, of_kind in groupby(records, type):
        for batch in batched(of_kind, _RECORDS_A_WRITE):
            _add(store, kind, batch)
            counts[kind] += len(batch)
    if not was_empty:
        _cross_check(store)
    settle(store)
    if for_kibana:
        Snapshots(store).rebuild_all()
    store.purge()
    return counts
