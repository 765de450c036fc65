"""Adding one store's contents to another, so that neither loses anything and doing it twice changes nothing.

Whatever either store has deleted or erased stays gone.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from goodword.domain.alerts import DetectorState, Forecast
from goodword.domain.batching import batched
from goodword.domain.identities import BrandIdentity, digest
from goodword.domain.mentions import Mention, Tombstone
from goodword.domain.posts import Premise, StoredPost, WaitingReply, Withdrawal
from goodword.domain.records import Record
from goodword.domain.sources import DeadLetter
from goodword.pipeline.commit import mark_replied
from goodword.pipeline.erase import void_among
from goodword.pipeline.scores import ScoreWriter
from goodword.store.base import Store
from goodword.store.contents import is_empty

_RECORDS_A_WRITE = 2000


def _void(store: Store, records: Sequence[Any]) -> list[Record]:
    """Those that must not be kept, of some records of one kind."""
    if isinstance(records[0], DeadLetter):
        erased = {erasure.account_digest for erasure in store.erasures.all()}
        return [
            each
            for each in records
            if erased and not erased.isdisjoint(map(digest, each.possible_accounts()))
        ]
    return void_among(store, records) if isinstance(records[0], Mention | StoredPost) else []


def _recency(record: Record) -> tuple[int, ...]:
    if isinstance(record, DetectorState):
        # A cluster that was tried out before the move is further on, and knows nothing.
        return not record.learning, record.time_ms
    if isinstance(record, StoredPost):
        return (record.post.version,)
    return (getattr(record, "updated_ms", record.time_ms),)


def _to_keep(theirs: Record, ours: Record | None) -> Record:
    if isinstance(theirs, Withdrawal) and isinstance(ours, Withdrawal):
        later = max(ours, theirs, key=_recency)
        return replace(
            later, version=max(ours.version, theirs.version), deleted=ours.deleted or theirs.deleted
        )
    if isinstance(theirs, Mention) and isinstance(ours, Mention):
        analysed, other = (theirs, ours) if theirs.with_parent > ours.with_parent else (ours, theirs)
        return replace(analysed.merged_with(other), revision=ours.revision)
    if isinstance(ours, BrandIdentity):
        return ours
    if isinstance(theirs, Forecast) and isinstance(ours, Forecast):
        return replace(ours, hours=theirs.hours | ours.hours)
    return max(ours, theirs, key=_recency) if ours else theirs


def _add(store: Store, kind: type[Record], records: Sequence[Record]) -> None:
    void = {record.key for record in _void(store, records)}
    theirs = {record.key: record for record in records if record.key not in void}
    if kind is Tombstone:
        store.write(records)
    else:
        store.update(kind, theirs, lambda key, ours: _to_keep(theirs[key], ours))


def _cross_check(store: Store) -> None:
    """Apply each store's deletions, erasures and replies to the other's posts too."""
    kinds = (Premise, WaitingReply, DeadLetter)
    for records in (*(store.scan(kind) for kind in kinds), store.mentions(with_excluded=True)):
        for batch in batched(records, _RECORDS_A_WRITE):
            store.write([], _void(store, batch))
            mark_replied(store, (each for each in batch if isinstance(each, Mention)))


def merge(records: Iterable[Record], store: Store) -> Counter[type[Record]]:
    """Add records, in the order of `contents`, and count them. Nothing else may be writing."""
    was_empty, counts = is_empty(store), Counter[type[Record]]()
    for kind, of_kind in groupby(records, type):
        for batch in batched(of_kind, _RECORDS_A_WRITE):
            _add(store, kind, batch)
            counts[kind] += len(batch)
    if not was_empty:
        _cross_check(store)
    ScoreWriter(store).rebuild()
    store.purge()
    return counts
