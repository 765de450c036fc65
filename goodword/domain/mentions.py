"""Mentions: what the model finds in a post, for one brand."""

import zlib
from typing import Literal

from msgspec import Struct

from goodword.domain.identities import digest
from goodword.domain.posts import Post
from goodword.domain.records import Derived, Record

Label = Literal["negative", "neutral", "positive"]
Verdict = Literal["negative", "neutral", "positive", "irrelevant"]
Stance = Literal["entailment", "neutral", "contradiction"]
# The revision of a mention that was read with its parent. Those below it are for amendments.
WITH_PARENT = 2**24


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
