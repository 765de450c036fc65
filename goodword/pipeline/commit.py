"""Storing what analysis and the sources give. It can be repeated, and its order makes no difference."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from msgspec.structs import replace

from goodword.domain.alerts import Notice
from goodword.domain.mentions import Mention, Removal, Tombstone
from goodword.domain.posts import Premise, StoredPost, latest_reply
from goodword.domain.records import Record
from goodword.domain.sources import SourceHealth
from goodword.nlp.own_opinions import complains
from goodword.pipeline.erase import drop_void
from goodword.store.base import Store
from goodword.store.filters import Is


def _store_mentions(store: Store, mentions: Iterable[Mention]) -> Iterable[Mention]:
    incoming = {each.key: each for each in sorted(mentions, key=attrgetter("with_parent"))}

    def change(key: str, stored: Mention | None) -> Mention | None:
        new = incoming[key]
        if stored and (new.reprocessed or stored.unmatched or new.with_parent > stored.with_parent):
            return replace(new.merged_with(stored), revision=stored.revision)
        return None if stored else new

    return store.update(Mention, incoming, change).values()


def mark_replied(store: Store, mentions: Iterable[Mention]) -> list[Mention]:
    """Mark those that are complaints to which the brand has replied, and return them."""
    complaints = list(filter(complains, mentions))
    replies = list(store.premises.replying_to({each.post.address for each in complaints}))
    keys = [each.key for each in complaints if latest_reply(each.post, each.brand, replies)]
    return list(store.update(Mention, keys, lambda _, each: each and replace(each, replied=True)).values())


def commit(store: Store, records: Sequence[Record], delete: Sequence[Record] = ()) -> list[Record]:
    """Store records, apply removals and then `delete`. Returns what the walls and the scores should hear.

    A post may be withdrawn, and a complaint answered, while it is being stored. Each side writes and then
    looks for the other, so one of the two sees both.
    """
    mentions = _store_mentions(store, (each for each in records if isinstance(each, Mention)))
    others = (each for each in records if not isinstance(each, Mention))
    store.write([Tombstone(key=each.key) if isinstance(each, Removal) else each for each in others], delete)

    posts: list[Mention | StoredPost] = [
        *mentions,
        *(each for each in records if isinstance(each, StoredPost)),
    ]
    kept = drop_void(store, posts)
    new = [each for each in kept if isinstance(each, Mention)]
    answered = {address for each in kept if isinstance(each, Premise) and (address := each.parent_address)}
    earlier = store.mentions(Is("complaint_address", *answered), with_excluded=True) if answered else ()
    news = (each for each in records if isinstance(each, Removal | SourceHealth | Notice))
    return [*new, *mark_replied(store, [*(each for each in new if not each.replied), *earlier]), *news]
