"""What must be copied for a store to carry on elsewhere."""

from collections import Counter
from collections.abc import Iterator

from goodword.domain.alerts import Alert, DetectorState, Forecast, Handling, Notice
from goodword.domain.links import Expansion, Lookup
from goodword.domain.mentions import Answer, Correction, Mention
from goodword.domain.posts import Premise, WaitingReply, Withdrawal
from goodword.domain.records import Erasure, Record
from goodword.domain.sources import Cursor, DeadLetter
from goodword.notify.outbox import Receipt, Subscription
from goodword.pipeline.aliases import Alias
from goodword.store.base import MentionQuery, Store

Kinds = tuple[type[Record], ...]


class Tombstone(Record, frozen=True, kw_only=True):
    """The key of a deleted mention, on its way to another store."""

    collection = "tombstones"
    time_ms: int = 0


# What voids a post goes before the posts, and progress goes last. A copy that is cut short is then a state
# that a crash could have left.
_MARKS: Kinds = (Erasure, Withdrawal, Alias)
_OTHERS: Kinds = (
    *(Correction, Answer, Premise, WaitingReply, DeadLetter, Lookup, Expansion),
    *(Alert, Handling, Forecast, Receipt, Notice),
)
_PROGRESS: Kinds = (Subscription, DetectorState, Cursor)
# The kinds that are left behind are rebuilt from these, or describe a process that is running.
CARRIED: Kinds = (*_MARKS, Tombstone, Mention, *_OTHERS, *_PROGRESS)


def contents(store: Store) -> Iterator[Record]:
    """In the order of CARRIED. A monitor may be writing meanwhile."""
    with store.snapshot() as frozen:
        # Read first, so that it never claims more than the rest holds, even where nothing can be frozen.
        progress = [record for kind in _PROGRESS for record in frozen.scan(kind)]
        for kind in _MARKS:
            yield from frozen.scan(kind)
        yield from (Tombstone(key=key) for key in frozen.tombstones())
        yield from frozen.mentions(MentionQuery())
        for kind in _OTHERS:
            yield from frozen.scan(kind)
        yield from progress


def described(counts: Counter[type[Record]]) -> str:
    others = counts.total() - counts[Mention] - counts[Alert]
    return f"{counts[Mention]:,} mentions, {counts[Alert]:,} alerts and {others:,} other records"


def is_empty(store: Store) -> bool:
    """Whether there is nothing to lose. Cursors and the like don't count."""
    return not (
        store.brands()
        or any(store.tombstones())
        or any(store.latest(kind, 1) for kind in (Erasure, Correction, Premise, DeadLetter, Alert))
    )
