"""Posts, and the records that the store keeps of them apart from their mentions."""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from goodword.domain.identities import Person, account
from goodword.domain.records import Record

# What became of an input. Each has exactly one outcome.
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


def handle_of(author: str, name: str | None) -> str:
    """What to call an author. On Bluesky they are a DID, and their name is their handle."""
    return name if name and author.startswith("did:") else author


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
    def reposted_account(self) -> str | None:
        """Whose words it repeats, on its own network. Many files say so only in the text."""
        if self.repost_of_author:
            return account(self.repost_of_author)
        return account(found[1]) if (found := _QUOTED_REPOST.match(self.text)) else None

    @property
    def person(self) -> Person:
        """Who wrote it. A post with no author counts as a person of its own."""
        return Person(self.source, account(self.author) if self.author else self.key)

    @property
    def handle(self) -> str | None:
        return self.author and handle_of(self.author, self.author_name)

    @property
    def source(self) -> str:
        return self.network or "other"


class StoredPost(Record, frozen=True, kw_only=True):
    """A post that is kept whether or not it mentions a brand, under the post's own key."""

    indexed = ("address", "parent_address", "account")
    post: Post

    @property
    def address(self) -> str:
        return self.post.address

    @property
    def parent_address(self) -> str | None:
        return self.post.parent_address

    @property
    def account(self) -> str:
        return self.post.person.account


class Premise(StoredPost, frozen=True, kw_only=True):
    """A brand's own post."""

    collection = "premises"
    brand: str


class WaitingReply(StoredPost, frozen=True, kw_only=True):
    """A reply whose parent may yet come, timed by its arrival."""

    collection = "waiting_replies"


def likeliest_parent(post: Post, premises: Iterable[Premise]) -> Premise | None:
    """The premise that a post answers. Files with no network may reuse ids: then the nearest in time."""
    at_its_address = (premise for premise in premises if premise.address == post.parent_address)
    return min(at_its_address, key=lambda premise: abs(premise.time_ms - post.time_ms), default=None)


def latest_reply(post: Post, brand: str, premises: Iterable[Premise]) -> Premise | None:
    """The brand's last reply to a post. Files with no network may reuse ids: then an earlier post is none."""
    replies = (
        each
        for each in premises
        if (each.brand, each.parent_address) == (brand, post.address)
        and (each.time_ms >= post.time_ms or post.network or not post.dated)
    )
    return max(replies, key=lambda reply: reply.time_ms, default=None)


class Withdrawal(Record, frozen=True, kw_only=True):
    """Marks the post with this key as edited or deleted."""

    collection = "withdrawals"
    # The latest that was seen.
    version: int
    deleted: bool

    def voids(self, post: Post) -> bool:
        return self.deleted or post.version < self.version


class Alias(Record, frozen=True, kw_only=True):
    """`key` is the address of the post that is stored under `post_key`."""

    collection = "aliases"
    post_key: str
