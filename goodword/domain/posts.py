"""Posts, and the records that the store keeps of them apart from their mentions."""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from goodword.domain.identities import account
from goodword.domain.records import Record

# What became of an input. Each has exactly one fate.
Outcome = Literal[
    "stored",
    "repeated",
    "deletion",
    "rejected",
    "own post",
    "no brand",
    "erased author",
    "withdrawn",
    "not a post",
]
_QUOTED_REPOST = re.compile(r"RT @(\w+):? ")


class Post(Struct, frozen=True, kw_only=True, omit_defaults=True):
    # The network and the id where the network is known, otherwise a hash of id, author, time and text.
    key: str
    id: str
    text: str
    time_ms: int
    # False where `time_ms` is a stand-in, for a time in the future or for none at all in an archive.
    dated: bool = True
    author: str | None = None
    author_name: str | None = None
    network: str | None = None
    url: str | None = None
    brand: str | None = None
    reply_to: str | None = None
    reply_to_author: str | None = None
    repost_of: str | None = None
    repost_of_author: str | None = None
    followers: int | None = None
    reposts: int | None = None
    # Accounts that the network says it names, whatever the text calls them.
    accounts_named: tuple[str, ...] = ()
    # Higher for each edit.
    version: int = 0
    # Set where this is no post, but word that the post with this key, or all of this author's, are gone.
    deleted: Literal["post", "account"] | None = None

    @property
    def address(self) -> str:
        """What the replies to this post have as their `parent_address`."""
        return f"{self.network or ''}:{self.id}"

    @property
    def parent_address(self) -> str | None:
        return f"{self.network or ''}:{self.reply_to}" if self.reply_to else None

    @property
    def original_address(self) -> str | None:
        """Of the post that it reposts. With no network, an id may mean any number of posts."""
        return f"{self.network}:{self.repost_of}" if self.network and self.repost_of else None

    @property
    def reposted_person(self) -> str | None:
        """Whose words it repeats. Many files say so only in the text."""
        if self.repost_of_author:
            return account(self.repost_of_author)
        return account(found[1]) if (found := _QUOTED_REPOST.match(self.text)) else None

    @property
    def person(self) -> str:
        """Who wrote it. A post with no author counts as a person of its own."""
        return account(self.author) if self.author else self.key

    @property
    def handle(self) -> str | None:
        """What to call the author. On Bluesky they are a DID, and their name is their handle."""
        return self.author and ((self.author.startswith("did:") and self.author_name) or self.author)

    @property
    def source(self) -> str:
        return self.network or "other"


class Premise(Record, frozen=True, kw_only=True):
    """A brand's own post, grouped by its address."""

    collection = "premises"
    brand: str
    post: Post


def likeliest_parent(post: Post, premises: Iterable[Premise]) -> Premise | None:
    """Files with no network may reuse ids, and then it is the nearest in time."""
    at_its_address = (premise for premise in premises if premise.group == post.parent_address)
    return min(at_its_address, key=lambda premise: abs(premise.time_ms - post.time_ms), default=None)


class WaitingReply(Record, frozen=True, kw_only=True):
    """A reply whose parent may yet come, grouped by the parent's address and timed by its arrival."""

    collection = "waiting_replies"
    post: Post


class Withdrawal(Record, frozen=True, kw_only=True):
    """Marks the post with this key as edited or deleted."""

    collection = "withdrawals"
    # All that were seen, in order, since each may have left mentions.
    versions: tuple[int, ...]
    deleted: bool

    def voids(self, post: Post) -> bool:
        return self.deleted or post.version < self.versions[-1]
