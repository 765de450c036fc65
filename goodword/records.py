"""Posts, what the model reads in them, and what the store keeps of them."""

import hashlib
import re
import zlib
from collections.abc import Iterable
from typing import ClassVar, Literal

from msgspec import Struct

Label = Literal["negative", "neutral", "positive"]
Verdict = Literal["negative", "neutral", "positive", "irrelevant"]
Stance = Literal["entailment", "neutral", "contradiction"]
# What became of an input. Each has exactly one fate.
Fate = Literal[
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

# The revision of a mention that was read with its parent. Those below it are for amendments.
WITH_PARENT = 2**24
_QUOTED_REPOST = re.compile(r"RT @(\w+):? ")
_DID = re.compile(r"did:(?:plc|web):[\w.%-]+")


def digest(*parts: object) -> str:
    """A short, stable name for some values."""
    return hashlib.blake2b("\x1f".join(map(str, parts)).encode(), digest_size=12).hexdigest()


def code(*parts: str) -> int:
    """A stable number of 64 bits for some texts."""
    return int.from_bytes(hashlib.blake2b("\x1f".join(parts).encode(), digest_size=8).digest())


def account(name: str) -> str:
    """The one spelling of an account's name, by which authors are compared."""
    return name.strip().removeprefix("@").casefold()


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


class Sentiment(Struct, frozen=True):
    label: Label
    score: float


class Entity(Struct, frozen=True):
    text: str
    type: str
    start: int
    end: int


class Opinion(Struct, frozen=True):
    """`aspect` and `opinion` are the post's own words. The aspect may be a brand."""

    aspect: str
    opinion: str
    category: str
    label: Label


class Relation(Struct, frozen=True):
    """`subject` and `object` are the post's own words."""

    subject: str
    relation: str
    object: str


class Record(Struct, frozen=True, kw_only=True):
    """Something that the store keeps. Writing a record replaces the one of its kind with the same key."""

    collection: ClassVar[str]
    key: str
    time_ms: int
    # What `Store.scan` can select by.
    group: str = ""

    @property
    def writer(self) -> str | None:
        """The person whose words it holds, which `Store.written_by` selects by."""
        post: Post | None = getattr(self, "post", None)
        return post.person if post else None

    @property
    def unresolved(self) -> bool:
        """What `Store.latest` can select by."""
        return False


class Derived(Record, frozen=True, kw_only=True):
    """A record that follows from the mentions, and that no copy of a store needs."""


class Mention(Record, frozen=True, kw_only=True, omit_defaults=True):
    """One post, as it concerns one brand."""

    collection = "mentions"
    brand: str
    post: Post
    # Toward the brand. None for a post that can't be scored.
    toward: Sentiment | None
    # As the text spells this brand or its products, and any other watched brand.
    names: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()
    overall: Sentiment | None = None
    stance: Stance | None = None
    entities: tuple[Entity, ...] = ()
    aspects: tuple[str, ...] = ()
    emotion: str | None = None
    # Probabilities, of the post as a whole.
    complaint: float | None = None
    recommends: float | None = None
    opinions: tuple[Opinion, ...] = ()
    relations: tuple[Relation, ...] = ()
    model: str
    # Where a person has set `toward`, the model's is kept here.
    corrected: bool = False
    uncorrected: Sentiment | None = None
    # Of a complaint: whether the brand has replied to it, and whether a person has ticked it off.
    replied: bool = False
    handled: bool = False
    # The store keeps the highest: 0 or WITH_PARENT when it is read, and more with each amendment.
    revision: int = 0

    @property
    def label(self) -> Label | None:
        return self.toward.label if self.toward else None

    @property
    def is_amended(self) -> bool:
        return self.revision % WITH_PARENT > 0

    @property
    def model_toward(self) -> Sentiment | None:
        return self.uncorrected if self.corrected else self.toward

    @property
    def mark(self) -> int:
        """It differs between mentions and revisions, and is small enough for a store to sum exactly."""
        return zlib.crc32(f"{self.key} {self.revision}".encode()) >> 8


def mention_key(post_key: str, brand: str, version: int = 0) -> str:
    return digest(post_key, brand, version)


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


class Correction(Record, frozen=True, kw_only=True):
    """A person's verdict on the mention with the same key, time and brand, which is its group."""

    collection = "corrections"
    # None once it is undone.
    verdict: Verdict | None
    # A copy, since one that is not about its brand leaves the mentions.
    mention: Mention
    updated_ms: int

    @property
    def post(self) -> Post:
        return self.mention.post


class Answer(Record, frozen=True, kw_only=True):
    """A brand's reply, keyed by `reply_key`, or a person's tick, keyed as the mention that it handles."""

    collection = "answers"
    # The key of the reply's Premise.
    premise: str | None = None
    handled: bool = False
    updated_ms: int = 0

    def follows(self, post: Post) -> bool:
        """Files with no network may reuse ids, and then an earlier post is no reply."""
        return self.time_ms >= post.time_ms or bool(post.network) or not post.dated


def reply_key(brand: str, address: str) -> str:
    return digest("reply", brand, address)


class Removal(Derived, frozen=True, kw_only=True):
    """Word that the mention with this key has left the store. It is announced, and never stored."""


class LastErasure(Derived, frozen=True, kw_only=True):
    """When an author was last forgotten, by which the walls of other processes learn of it."""

    collection = "last_erasure"
    key: str = "latest"


class Erasure(Record, frozen=True, kw_only=True):
    """Marks a forgotten author, by the digest of their account."""

    collection = "erasures"


class Withdrawal(Record, frozen=True, kw_only=True):
    """Marks the post with this key as edited or deleted."""

    collection = "withdrawals"
    # All that were seen, in order, since each may have left mentions.
    versions: tuple[int, ...]
    deleted: bool

    def voids(self, post: Post) -> bool:
        return self.deleted or post.version < self.versions[-1]


class Cursor(Record, frozen=True, kw_only=True):
    """Where the source named by `key` resumes."""

    collection = "cursors"
    value: str


class DeadLetter(Record, frozen=True, kw_only=True):
    """An input that could not be read, timed by its arrival."""

    collection = "dead_letters"
    source: str
    position: int
    reason: str
    raw: str

    @property
    def writer(self) -> str | None:
        """Known only of Bluesky's events, which name their author first."""
        return account(found[0]) if (found := _DID.search(self.raw)) else None


class SourceHealth(Record, frozen=True, kw_only=True):
    """The state of the source named by `key`, since `time_ms`."""

    collection = "sources"
    state: Literal["reading", "ended", "down"]
    replay: bool
    reason: str | None = None
