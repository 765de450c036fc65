"""Posts that must go: those of forgotten authors, those deleted, their reposts, and what an edit replaces.

Whoever withdraws a post marks it and then searches for it, and whoever stores one looks for a mark after
the write. So whatever their order, one of the two sees the other.
"""

import re
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from goodword.domain.identities import account, digest
from goodword.domain.mentions import Correction, Mention, mention_key
from goodword.domain.posts import Outcome, Post, Premise, WaitingReply, Withdrawal
from goodword.domain.records import Erasure, Record
from goodword.domain.sources import DeadLetter
from goodword.store.base import MentionQuery, Store
from goodword.store.terms import Facet, tag

R = TypeVar("R", bound=Mention | Correction | Premise | WaitingReply)

# These send every deletion on the network, and nearly all are of posts that we never held.
_FIREHOSES = ("bluesky", "mastodon")
_NEVER_EXPIRES_MS = 253_402_214_400_000


def _erasure_keys(post: Post) -> list[str]:
    return [digest(person) for person in (post.person, post.reposted_person) if person]


def _reposts(store: Store, facet: Facet, values: Collection[str]) -> list[Mention]:
    terms = tuple(tag(facet, value) for value in values)
    return list(store.mentions(MentionQuery(terms=(terms,)))) if terms else []


def void_check(store: Store, posts: Collection[Post]) -> Callable[[Post], Outcome | None]:
    """Says of each of these posts why it must not be kept, if it must not."""
    erased = store.get(Erasure, {key for post in posts for key in _erasure_keys(post)})
    withdrawn = store.get(
        Withdrawal, {key for post in posts for key in (post.key, post.original_address) if key}
    )

    def reason(post: Post) -> Outcome | None:
        if erased and not erased.keys().isdisjoint(_erasure_keys(post)):
            return "erased author"
        own, original = withdrawn.get(post.key), withdrawn.get(post.original_address or "")
        return "withdrawn" if (own and own.voids(post)) or (original and original.deleted) else None

    return reason


def possible_authors(letter: DeadLetter) -> set[str]:
    """A rejected row has no known author, so it may be any of its cells, between whichever delimiters."""
    splits = (re.split(delimiters, letter.raw) for delimiters in ('[",;|\t]', '[";|\t]', '["\t]'))
    return {account(cell) for cells in splits for cell in cells}


def written_by(store: Store, people: Collection[str]) -> tuple[list[Mention], list[Record]]:
    """Their mentions, reposts of them, and whatever else holds their words. Each look-up is in an index."""
    mentions = list(store.mentions(MentionQuery(people=tuple(people))))
    reposts = [each for each in _reposts(store, "reposted", people) if each.post.person not in people]
    kinds: tuple[type[Record], ...] = (WaitingReply, Premise, Correction, DeadLetter)
    others = [found for kind in kinds for found in store.written_by(kind, people)]
    return mentions + reposts, [*others, *store.get(Correction, [each.key for each in reposts]).values()]


def drop_void(store: Store, written: Sequence[R]) -> Sequence[R]:
    """Call it after a write. It deletes those that must go, and returns the rest."""
    is_void = void_check(store, [record.post for record in written])
    store.write([], [record for record in written if is_void(record.post)])
    return [record for record in written if not is_void(record.post)]


def _marked(known: Withdrawal | None, post: Post, is_ours: bool, now_ms: int) -> Withdrawal:
    lasts = is_ours or post.network not in _FIREHOSES or (known and known.time_ms == _NEVER_EXPIRES_MS)
    return Withdrawal(
        key=post.key,
        time_ms=_NEVER_EXPIRES_MS if lasts else now_ms,
        versions=tuple(sorted({0, post.version, *(known.versions if known else ())})),
        deleted=bool(post.deleted or (known and known.deleted)),
    )


def withdraw(
    store: Store,
    changes: Sequence[Post],
    brands: Collection[str],
    is_ours: Callable[[Post], bool],
    now_ms: int,
    before_deleting: Callable[[Sequence[Mention]], None],
) -> list[Mention]:
    """Apply deletions, and remove what edits replace. Returns the mentions that went.

    It can be repeated, but then finds nothing, so whatever must outlast a crash is for `before_deleting`.
    """
    of_posts = [post for post in changes if post.deleted != "account"]
    marks = store.get(Withdrawal, {post.key for post in of_posts})
    for post in of_posts:
        marks[post.key] = _marked(marks.get(post.key), post, is_ours(post), now_ms)
    people = tuple({post.person for post in changes if post.deleted == "account"})
    store.write([*marks.values(), *(Erasure(key=digest(person), time_ms=0) for person in people)])

    keys = [
        mention_key(key, brand, version)
        for key, mark in marks.items()
        for version in mark.versions
        for brand in brands
    ]
    mentions = [
        found for found in store.get(Mention, keys).values() if marks[found.post.key].voids(found.post)
    ]
    copies: list[Premise | WaitingReply | Correction] = [
        *store.get(Premise, marks).values(),
        *store.get(WaitingReply, marks).values(),
        *store.get(Correction, keys).values(),
    ]
    others: list[Record] = [found for found in copies if marks[found.post.key].voids(found.post)]
    reposts = _reposts(
        store, "original", [post.address for post in of_posts if post.deleted and post.network]
    )
    others += store.get(Correction, [each.key for each in reposts]).values()
    theirs, their_others = written_by(store, people) if people else ([], [])
    before_deleting(mentions := list({each.key: each for each in (*mentions, *reposts, *theirs)}.values()))
    store.write([], [*mentions, *others, *their_others])
    if theirs or their_others:
        store.purge()
    return mentions
