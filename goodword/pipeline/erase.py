"""Posts that must go: those of forgotten authors, those deleted, their reposts, and what an edit replaces.

Whoever withdraws a post marks it and then searches for it, and whoever stores one looks for a mark after
the write. So whatever their order, one of the two sees the other.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from goodword.domain.identities import ANY_NETWORK, Erasure, Person
from goodword.domain.mentions import Mention, Removal
from goodword.domain.posts import Outcome, Post, StoredPost, Withdrawal
from goodword.domain.records import Record
from goodword.pipeline.aliases import deletions_by_alias, is_aliased
from goodword.store.base import Store
from goodword.store.filters import Is

P = TypeVar("P", bound=Mention | StoredPost)

# These send every deletion on the network, and nearly all are of posts that we never held.
_FIREHOSES = ("bluesky", "mastodon")
_NEVER_EXPIRES_MS = 253_402_214_400_000


def erasure_keys(network: str, *accounts: str | None) -> list[str]:
    """The keys of the marks that would erase any of these people."""
    return [Person(each, name).erasure_key for name in accounts if name for each in (network, ANY_NETWORK)]


def void_check(store: Store, posts: Collection[Post]) -> Callable[[Post], Outcome | None]:
    """Give a function that says of each of these posts why it must not be kept, if it must not."""

    def keys_of(post: Post) -> list[str]:
        return erasure_keys(*post.person, post.reposted_account)

    erased = store.erasures.get({key for post in posts for key in keys_of(post)})
    withdrawn = store.withdrawals.get(
        {key for post in posts for key in (post.key, post.original_address) if key}
    )

    def reason(post: Post) -> Outcome | None:
        if erased and not erased.keys().isdisjoint(keys_of(post)):
            return "erased author"
        own, original = withdrawn.get(post.key), withdrawn.get(post.original_address or "")
        return "withdrawn" if (own and own.voids(post)) or (original and original.deleted) else None

    return reason


def void_among(store: Store, records: Sequence[P]) -> list[P]:
    is_void = void_check(store, [record.post for record in records])
    return [record for record in records if is_void(record.post)]


def drop_void(store: Store, stored: Sequence[P]) -> list[P]:
    """Delete those that must go, and return the rest."""
    store.write([], void := void_among(store, stored))
    gone = {record.key for record in void}
    return [record for record in stored if record.key not in gone]


def posts_by(store: Store, accounts: Collection[str]) -> list[Mention | StoredPost]:
    """What these accounts wrote on any network, and reposts of it."""
    if not accounts:
        return []
    theirs = store.mentions(Is("account", *accounts) | Is("reposted_account", *accounts), with_excluded=True)
    return [*theirs, *store.premises.by(accounts), *store.waiting_replies.by(accounts)]


def delete_posts(
    store: Store, records: Sequence[Record], before_deleting: Callable[[list[Removal]], None] = lambda _: None
) -> list[Removal]:
    removals = list({each.key: Removal.of(each) for each in records if isinstance(each, Mention)}.values())
    before_deleting(removals)
    store.write([], records)
    return removals


def _mark(store: Store, changes: Sequence[Post], is_ours: Callable[[Post], bool], now_ms: int) -> None:
    by_key = defaultdict(list)
    for post in changes:
        by_key[post.key].append(post)

    def marked(key: str, known: Withdrawal | None) -> Withdrawal:
        posts, known = by_key[key], known or Withdrawal(key=key, time_ms=now_ms, version=0, deleted=False)
        lasts = any(post.network not in _FIREHOSES or is_ours(post) for post in posts)
        return Withdrawal(
            key=key,
            time_ms=_NEVER_EXPIRES_MS if lasts else max(known.time_ms, now_ms),
            version=max(known.version, *(post.version for post in posts)),
            deleted=known.deleted or any(post.deleted for post in posts),
        )

    store.withdrawals.update(by_key, marked)


def withdraw(
    store: Store,
    posts: Sequence[Post],
    is_ours: Callable[[Post], bool],
    now_ms: int,
    before_deleting: Callable[[list[Removal]], None] = lambda _: None,
) -> list[Removal]:
    """Apply the deletions among some posts, and remove what their edits replace. It precedes analysis.

    It can be repeated, but then finds nothing, so whatever must outlast a crash is for `before_deleting`.
    """
    changes = [post for post in posts if post.deleted == "post" or (post.version and not post.deleted)]
    _mark(store, changes, is_ours, now_ms)
    aliased = [post for post in posts if is_aliased(post) and (post.reply_to or is_ours(post))]
    _mark(store, by_alias := deletions_by_alias(store, aliased, posts), is_ours, now_ms)
    people = {post.person for post in posts if post.deleted == "account"}
    store.write(list(map(Erasure.of, people)))

    accounts, keys = {person.account for person in people}, {post.key for post in (*changes, *by_alias)}
    originals = (post.address for post in (*changes, *by_alias) if post.deleted and post.network)
    found = (
        store.mentions(Is("post", *keys) | Is("original_address", *originals), with_excluded=True)
        if keys
        else ()
    )
    copies = [*store.premises.get(keys).values(), *store.waiting_replies.get(keys).values()]
    theirs = [*void_among(store, posts_by(store, accounts)), *store.dead_letters.by(accounts)]
    removals = delete_posts(store, [*void_among(store, [*found, *copies]), *theirs], before_deleting)
    if theirs:
        store.purge()
    return removals
