"""Posts as users get them: the rows of `export`, the API, the websocket and webhooks."""

import heapq
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import get_args

import msgspec
from typing_extensions import TypedDict

from goodword.analytics.selection import Selection
from goodword.domain.mentions import Label, Mention, Stance, Verdict
from goodword.domain.posts import Post
from goodword.domain.sources import DeadLetter
from goodword.domain.times import iso
from goodword.store.brands import BrandDirectory
from goodword.store.filters import Is


class QuoteRow(TypedDict):
    id: str
    author: str | None
    handle: str | None
    author_name: str | None
    created_at: str
    text: str
    url: str | None


class SentimentRow(TypedDict):
    label: Label
    score: float


class StanceRow(TypedDict):
    label: Stance


class EntityRow(TypedDict):
    text: str
    type: str
    start: int
    end: int


class OpinionRow(TypedDict):
    aspect: str
    opinion: str
    category: str
    label: Label


class MentionRow(QuoteRow):
    brand: str
    label: Label | None
    score: float | None
    source: str
    followers: int | None
    reply_to: str | None
    stance: StanceRow | None
    sentiment: SentimentRow | None
    entities: list[EntityRow]
    emotion: str | None
    complaint: float | None
    recommends: float | None
    opinions: list[OpinionRow]
    aspects: list[str]
    corrected: bool
    model_label: Label | None
    replied: bool
    handled: bool
    model: str
    key: str


class CorrectionRow(TypedDict):
    id: str
    brand: str
    label: Verdict
    was: Label | None
    text: str
    author: str | None
    handle: str | None
    created_at: str
    corrected_at: str
    source: str
    key: str


class DeadLetterRow(TypedDict):
    source: str
    position: int
    reason: str
    raw: str


def quote_row(post: Post) -> QuoteRow:
    return {
        "id": post.id,
        "author": post.author,
        "handle": post.handle,
        "author_name": post.author_name,
        "created_at": iso(post.time_ms),
        "text": post.text,
        "url": post.url,
    }


def mention_row(brands: BrandDirectory, mention: Mention) -> MentionRow:
    post = mention.post
    return {
        "id": post.id,
        "brand": brands.name(mention.brand),
        "label": mention.label,
        "score": mention.toward.score if mention.toward else None,
        **quote_row(post),
        "source": post.source,
        "followers": post.followers,
        "reply_to": post.reply_to,
        "stance": {"label": mention.stance} if mention.stance else None,
        "sentiment": msgspec.to_builtins(mention.overall),
        "entities": msgspec.to_builtins(list(mention.entities)),
        "emotion": mention.emotion,
        "complaint": mention.complaint,
        "recommends": mention.recommends,
        "opinions": msgspec.to_builtins(list(mention.opinions)),
        "aspects": list(mention.aspects),
        "corrected": mention.corrected,
        "model_label": mention.model_toward.label if mention.model_toward else None,
        "replied": mention.replied,
        "handled": mention.handled,
        "model": mention.model,
        "key": mention.key,
    }


def mention_rows(brands: BrandDirectory, mentions: Iterable[Mention]) -> Iterator[MentionRow]:
    return (mention_row(brands, mention) for mention in mentions)


def correction_rows(selection: Selection, latest: int | None = None) -> Iterator[CorrectionRow]:
    """The corrections that stand, the oldest post's first, or only the `latest` to be made."""
    found = selection.store.mentions(
        selection.filter & Is("correction", *get_args(Verdict)), with_excluded=True
    )
    return (
        {
            "id": each.post.id,
            "brand": selection.view.brands.name(each.brand),
            "label": each.correction,
            "was": each.model_toward.label if each.model_toward else None,
            "text": each.post.text,
            "author": each.post.author,
            "handle": each.post.handle,
            "created_at": iso(each.time_ms),
            "corrected_at": iso(each.corrected_ms),
            "source": each.post.source,
            "key": each.key,
        }
        for each in (heapq.nlargest(latest, found, key=attrgetter("corrected_ms")) if latest else found)
        if each.correction
    )


def dead_letter_row(letter: DeadLetter) -> DeadLetterRow:
    return {"source": letter.source, "position": letter.position, "reason": letter.reason, "raw": letter.raw}
