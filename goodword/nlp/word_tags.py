"""Entities and relations as sequences of tags, one a word."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from goodword.nlp.cleaning import URL, Span

OUTSIDE = "O"
# A relation's two ends are spans of the kinds RELATION-subject and RELATION-object.
ROLE = re.compile(r"(.+)-(subject|object)")
_WORD = re.compile(rf"{URL.pattern}|[@#]?[\w\u0300-\u036f]+|\S", re.IGNORECASE)


class TypedSpan(NamedTuple):
    start: int
    end: int
    kind: str


class Link(NamedTuple):
    subject: Span
    relation: str
    object: Span


def word_spans(text: str) -> list[Span]:
    return [found.span() for found in _WORD.finditer(text)]


def tag_names(kinds: Iterable[str]) -> tuple[str, ...]:
    return (OUTSIDE, *(f"{edge}-{kind}" for kind in kinds for edge in "BI"))


def tags_of(words: Sequence[Span], marked: Iterable[TypedSpan]) -> list[str]:
    """Give each word its BIO tag. Of spans that overlap, the first is kept."""
    tags = [OUTSIDE] * len(words)
    for start, end, kind in marked:
        places = [place for place, word in enumerate(words) if start < word[1] and word[0] < end]
        if all(tags[place] == OUTSIDE for place in places):
            for place in places:
                tags[place] = f"{'B' if place == places[0] else 'I'}-{kind}"
    return tags


def spans_from_tags(words: Sequence[Span], tags: Sequence[str]) -> list[TypedSpan]:
    """Decode IOB1, BIO, BIOES or BILOU tags into spans. A tag that continues nothing starts a span."""
    marked: list[TypedSpan] = []
    unfinished = None
    for (start, end), tag in zip(words, tags, strict=True):
        edge, _, kind = tag.partition("-")
        if edge in "IEL" and kind == unfinished:
            start = marked.pop().start
        if kind:
            marked.append(TypedSpan(start, end, kind))
        unfinished = kind if edge in "BI" else None
    return marked


def ends_of(links: Iterable[Link]) -> list[TypedSpan]:
    return [
        TypedSpan(*span, f"{link.relation}-{role}")
        for link in links
        for role, span in (("subject", link.subject), ("object", link.object))
    ]


def links_between(ends: Sequence[TypedSpan]) -> list[Link]:
    """Link each end of a relation to the nearest other end of the same relation."""
    links = []
    for start, end, kind in ends:
        relation, _, role = kind.rpartition("-")
        wanted = f"{relation}-{'object' if role == 'subject' else 'subject'}"
        others = [(max(start - each.end, each.start - end), each[:2]) for each in ends if each.kind == wanted]
        if others:
            own, other = (start, end), min(others)[1]
            links.append(Link(own, relation, other) if role == "subject" else Link(other, relation, own))
    return list(dict.fromkeys(links))


def type_probabilities(tags: Sequence[str], probabilities: Sequence[float]) -> dict[str, float]:
    """Add up the probabilities of each type's B and I tags. `tags` are as `tag_names` orders them."""
    return {tags[n][2:]: probabilities[n] + probabilities[n + 1] for n in range(1, len(tags), 2)}
