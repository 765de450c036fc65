"""Some of a brand's mentions as columns of numbers, with one sheet for each kind of question. Pure.

People are hashes here. Their names are read from the mentions for each answer, so none outlasts an erasure.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, Literal, NamedTuple, get_args

import msgspec
import numpy as np

from goodword.domain.identities import code
from goodword.domain.mentions import Label, Mention, Stance
from goodword.domain.records import Derived
from goodword.nlp.cleaning import words as words_in
from goodword.nlp.own_opinions import recommendation
from goodword.nlp.senses import Sense, senses
from goodword.nlp.subjects import aligned, named, verdicts

SheetKind = Literal["people", "labels", "aspects", "subjects"]
TopicKind = Literal["category", "term", "emotion", "source", "entity"]

TOPIC_KINDS: tuple[TopicKind, ...] = get_args(TopicKind)
# A column holds a place in one of these.
LABELS: tuple[Label | None, ...] = (*get_args(Label), None)
STANCES: tuple[Stance | None, ...] = (*get_args(Stance), None)
HAS_AUTHOR, HAS_NAME, HAS_FOLLOWERS = 1, 2, 4

# Sentiments and probabilities are whole numbers of these parts.
PARTS = 10_000

_EVERY_ROW = [("time_ms", "<i8"), ("label", "u1")]
ROWS: dict[SheetKind, np.dtype[Any]] = {
    "people": np.dtype(
        [
            *(*_EVERY_ROW, ("person", "<u8"), ("wording", "<u4")),
            *(("sentiment", "<i2"), ("recommending", "<i2"), ("stance", "u1"), ("has", "u1")),
        ]
    ),
    "labels": np.dtype([*_EVERY_ROW, ("person", "<u8")]),
    "aspects": np.dtype(_EVERY_ROW),
    "subjects": np.dtype(_EVERY_ROW),
}
# An entry is something that posts say, and a use is one row's saying of it. Its topic is the same in
# every wording.
USE = np.dtype([("row", "<u4"), ("entry", "<u4"), ("positive", "u1"), ("negative", "u1")])
ENTRY = np.dtype([("code", "<u8"), ("topic", "<u8"), ("kind", "u1")])
_MAX_OPINIONS = 255


class Sheet(Derived, frozen=True, kw_only=True):
    collection = "sheets"
    rows: bytes = b""
    uses: bytes = b""
    entries: bytes = b""
    # JSON lists, which are decoded only if needed: two words for each entry, and a name for each row.
    words: msgspec.Raw = msgspec.Raw(b"[]")
    names: msgspec.Raw = msgspec.Raw(b"[]")


class _Use(NamedTuple):
    entry: tuple[int, int, int]
    words: tuple[str, str]
    positive: int = 0
    negative: int = 0


@lru_cache(maxsize=5000)
def _said(sense: Sense, wording: str) -> _Use:
    return _Use((code(sense, wording), code(sense), 0), (sense, wording))


def _label_uses(mention: Mention) -> Iterator[_Use]:
    for sense, wording in senses(mention):
        yield _said(sense, wording)


@lru_cache(maxsize=5000)
def _topic(
    kind: TopicKind, identity: str, words: tuple[str, str], positive: int = 0, negative: int = 0
) -> _Use:
    entry = code(kind, identity, *words), code(kind, identity), TOPIC_KINDS.index(kind)
    return _Use(entry, words, min(positive, _MAX_OPINIONS), min(negative, _MAX_OPINIONS))


def _aspect_uses(mention: Mention) -> Iterator[_Use]:
    for kind, identity, wording, positive, negative in verdicts(mention):
        yield _topic(kind, identity, (kind, wording), positive, negative)


def _subject_uses(mention: Mention) -> Iterator[_Use]:
    yield _topic("source", mention.post.source, ("source", mention.post.source))
    if mention.emotion:
        yield _topic("emotion", mention.emotion, ("emotion", mention.emotion))
    for identity, words in {aligned(name): (type_, name) for type_, name in named(mention)}.items():
        yield _topic("entity", identity, words)


def _raw(values: Iterable[object]) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(list(values)))


def _used(mentions: Sequence[Mention], uses_of: Callable[[Mention], Iterator[_Use]]) -> dict[str, Any]:
    numbers: dict[tuple[tuple[int, int, int], tuple[str, str]], int] = {}
    uses = [
        (row, numbers.setdefault((entry, words), len(numbers)), positive, negative)
        for row, mention in enumerate(mentions)
        for entry, words, positive, negative in uses_of(mention)
    ]
    return {
        "uses": np.array(uses, USE).tobytes(),
        "entries": np.array([entry for entry, _ in numbers], ENTRY).tobytes(),
        "words": _raw(words for _, words in numbers),
    }


def _every_row(mention: Mention) -> tuple[int, ...]:
    return mention.time_ms, LABELS.index(mention.label)


def _labels_row(mention: Mention) -> tuple[int, ...]:
    return *_every_row(mention), code(mention.post.person)


def _people_row(mention: Mention) -> tuple[int, ...]:
    post = mention.post
    # The same for copies of a post.
    wording = zlib.crc32(" ".join(words_in(post.text)).encode())
    sentiment = round(PARTS * mention.toward.score) if mention.toward else 0
    has = (
        HAS_AUTHOR * bool(post.author)
        + HAS_NAME * bool(post.author_name)
        + HAS_FOLLOWERS * (post.followers is not None)
    )
    recommending, stance = round(PARTS * recommendation(mention)), STANCES.index(mention.stance)
    return *_labels_row(mention), wording, sentiment, recommending, stance, has


def sheet_of(mentions: Iterable[Mention], kind: SheetKind, key: str = "", time_ms: int = 0) -> Sheet:
    """They are of one brand, and may come in any order."""
    mentions = sorted(mentions, key=attrgetter("time_ms", "key"))
    contents: dict[str, Any]
    match kind:
        case "people":
            row, contents = _people_row, {"names": _raw(each.key for each in mentions)}
        case "labels":
            ids = (each.post.id if each.opinions else "" for each in mentions)
            row, contents = _labels_row, {"names": _raw(ids), **_used(mentions, _label_uses)}
        case "aspects":
            row, contents = _every_row, _used(mentions, _aspect_uses)
        case "subjects":
            row, contents = _every_row, _used(mentions, _subject_uses)
    rows = np.array(list(map(row, mentions)), ROWS[kind]).tobytes()
    return Sheet(key=key, time_ms=time_ms, rows=rows, **contents)
