"""A page of a brand's mentions as columns of numbers, with one sheet for each kind of question. Pure.

People are hashes here. Their names are read from the mentions for each answer, so none outlasts an erasure.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_args

import msgspec
import numpy as np

from goodword.records import Derived, Label, Mention, Stance, code, digest
from goodword.scores.advocates import post_parts, wording_of
from goodword.scores.aspects import verdicts
from goodword.scores.labels import Sense, said_code, senses
from goodword.scores.subjects import aligned, named

SheetKind = Literal["people", "labels", "topics"]
TopicKind = Literal["category", "term", "emotion", "source", "entity"]

TOPIC_KINDS: tuple[TopicKind, ...] = get_args(TopicKind)
# A column holds a place in one of these.
LABELS: tuple[Label | None, ...] = (*get_args(Label), None)
STANCES: tuple[Stance | None, ...] = (*get_args(Stance), None)
HAS_AUTHOR, HAS_NAME, HAS_FOLLOWERS = 1, 2, 4

_EVERY_ROW = [("time_ms", "<i8"), ("label", "u1")]
ROWS: dict[SheetKind, np.dtype[Any]] = {
    "people": np.dtype(
        [
            *_EVERY_ROW,
            *((name, "<u8") for name in ("person", "wording")),
            *((name, "<f8") for name in ("support", "sentiment", "recommending")),
            *((name, "u1") for name in ("stance", "has")),
        ]
    ),
    "labels": np.dtype([*_EVERY_ROW, ("person", "<u8")]),
    "topics": np.dtype(_EVERY_ROW),
}
# An entry is something that posts say, and a use is one row's saying of it. Its topic is the same in
# every wording.
USE = np.dtype([("row", "<u4"), ("entry", "<u4"), ("positive", "u1"), ("negative", "u1")])
ENTRY = np.dtype([("code", "<u8"), ("topic", "<u8"), ("kind", "u1")])
_MOST_OPINIONS = 255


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


def blank_sheet(brand: str, first_ms: int, part: int, kind: SheetKind) -> Sheet:
    return Sheet(key=digest(brand, first_ms, part, kind), time_ms=first_ms)


@lru_cache(maxsize=20_000)
def _said(sense: Sense, wording: str) -> _Use:
    return _Use((said_code(sense, wording), code(sense), 0), (sense, wording))


def _label_uses(mention: Mention) -> Iterator[_Use]:
    for sense, wording in senses(mention):
        yield _said(sense, wording)


@lru_cache(maxsize=20_000)
def _topic(
    kind: TopicKind, identity: str, words: tuple[str, str], positive: int = 0, negative: int = 0
) -> _Use:
    entry = code(kind, identity, *words), code(kind, identity), TOPIC_KINDS.index(kind)
    return _Use(entry, words, min(positive, _MOST_OPINIONS), min(negative, _MOST_OPINIONS))


def _topic_uses(mention: Mention) -> Iterator[_Use]:
    for kind, identity, wording, positive, negative in verdicts(mention):
        yield _topic(kind, identity, (kind, wording), positive, negative)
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


def _people_row(mention: Mention) -> tuple[float, ...]:
    post = mention.post
    has = (
        HAS_AUTHOR * bool(post.author)
        + HAS_NAME * bool(post.author_name)
        + HAS_FOLLOWERS * (post.followers is not None)
    )
    support, sentiment, recommending, *_ = post_parts(mention)
    return (
        *(mention.time_ms, LABELS.index(mention.label)),
        *(code(post.person), code(post.person, wording_of(mention))),
        *(support, sentiment, recommending, STANCES.index(mention.stance), has),
    )


def sheets_of(mentions: Sequence[Mention], first_ms: int, part: int) -> list[Sheet]:
    """`mentions` are of one brand, oldest first, and are this part of the page that starts at `first_ms`."""
    people = np.array(list(map(_people_row, mentions)), ROWS["people"])
    contents: dict[SheetKind, dict[str, Any]] = {
        "people": {"names": _raw(mention.key for mention in mentions)},
        "labels": {
            "names": _raw(m.post.id if m.opinions else "" for m in mentions),
            **_used(mentions, _label_uses),
        },
        "topics": _used(mentions, _topic_uses),
    }
    return [
        msgspec.structs.replace(
            blank_sheet(mentions[0].brand, first_ms, part, kind),
            rows=people[list(ROWS[kind].names or ())].astype(ROWS[kind]).tobytes(),
            **own,
        )
        for kind, own in contents.items()
    ]
