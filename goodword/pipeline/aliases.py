"""Posts that are keyed by a global name, and deleted by a server's own id, as on Mastodon.

As in `erase`, each side writes and then reads, so a post and its deletion meet in any order.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from goodword.domain.posts import Alias, Post
from goodword.store.base import Store

_NETWORK = "mastodon"


def is_aliased(post: Post) -> bool:
    return post.network == _NETWORK and post.key != post.address


def deletions_by_alias(store: Store, aliased: Sequence[Post], inputs: Sequence[Post]) -> list[Post]:
    """Restate deletions under their posts' own keys, once those among `inputs` have been marked."""
    deletions = [post for post in inputs if post.deleted and post.network == _NETWORK]
    if not (aliased or deletions):
        return []
    store.write([Alias(key=post.address, time_ms=post.time_ms, post_key=post.key) for post in aliased])
    marks = store.withdrawals.get({post.address for post in aliased})
    gone = {key for key, mark in marks.items() if mark.deleted}
    aliases = store.aliases.get({post.key for post in deletions})
    return [
        *(replace(post, text="", deleted="post") for post in aliased if post.address in gone),
        *(replace(post, key=aliases[post.key].post_key) for post in deletions if post.key in aliases),
    ]
