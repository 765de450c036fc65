"""Posts that were on their way when their author was forgotten."""

from collections.abc import Sequence
from typing import TypeVar

from goodword.records import Erasure, Mention, Premise, WaitingReply, digest
from goodword.store.base import Store

R = TypeVar("R", bound=Mention | Premise | WaitingReply)


def drop_erased(store: Store, written: Sequence[R]) -> Sequence[R]:
    """Delete those of forgotten authors, and return the rest.

    Call it after the write: `forget` marks the author and then searches, so one of the two sees the other.
    """
    erased = store.get(Erasure, set(map(digest, {record.post.person for record in written})))
    if not erased:
        return written
    store.write([], [record for record in written if digest(record.post.person) in erased])
    return [record for record in written if digest(record.post.person) not in erased]
