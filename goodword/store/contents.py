"""What must be copied for a store to carry on elsewhere."""

from collections import Counter
from collections.abc import Iterator

from goodword.domain.alerts import Alert, DetectorState, Forecast, Handling, Notice
from goodword.domain.deliveries import Receipt, Subscription
from goodword.domain.identities import BrandIdentity, Erasure
from goodword.domain.links import Expansion, Lookup
from goodword.domain.mentions import Mention, Tombstone
from goodword.domain.posts import Alias, Premise, WaitingReply, Withdrawal
from goodword.domain.records import Record
from goodword.domain.sources import Cursor, DeadLetter
from goodword.store.base import Store

Kinds = tuple[type[Record], ...]


# What voids a post goes before the posts, and progress goes last. A copy that is cut short is then a state
# that a crash could have left.
_MARKS: Kinds = (BrandIdentity, Erasure, Withdrawal, Alias, Tombstone)
_OTHERS: Kinds = (
    Premise,
    WaitingReply,
    DeadLetter,
    Lookup,
    Expansion,
    Alert,
    Handling,
    Forecast,
    Receipt,
    Notice,
)
_PROGRESS: Kinds = (Subscription, DetectorState, Cursor)
# The kinds that are left behind are rebuilt from these, or describe a process that is running.
CARRIED: Kinds = (*_MARKS, Mention, *_OTHERS, *_PROGRESS)


def contents(store: Store) -> Iterator[Record]:
    """Read a store's records, in the order of CARRIED. A monitor may be writing meanwhile."""
    with store.snapshot() as frozen:
        # Read first, so that it never claims more than the rest holds, even where nothing can be frozen.
        progress = [record for kind in _PROGRESS for record in frozen.scan(kind)]
        for kind in CARRIED[: -len(_PROGRESS)]:
            yield from frozen.mentions(with_excluded=True) if kind is Mention else frozen.scan(kind)
        yield from progress


def described(counts: Counter[type[Record]]) -> str:
    others = counts.total() - counts[Mention] - counts[Alert]
    return f"{counts[Mention]:,} mentions, {counts[Alert]:,} alerts and {others:,} other records"


def is_empty(store: Store) -> bool:
    """Whether there is nothing to lose. Cursors and the like don't count."""
    kinds: Kinds = (Tombstone, Erasure, Premise, DeadLetter, Alert)
    firsts = (store.mentions(limit=1, with_excluded=True), *(store.scan(kind, newest=1) for kind in kinds))
    return not any(map(any, firsts))
