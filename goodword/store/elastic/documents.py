"""How records become documents. `record` holds the whole of one; the other fields are for queries."""

from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from goodword.analytics.formulas.image import COUNTS
from goodword.domain.alerts import Alert
from goodword.domain.identities import digest
from goodword.domain.mentions import Mention
from goodword.domain.records import Record
from goodword.domain.snapshots import AdvocateScore, ScorePoint
from goodword.store.base import R
from goodword.store.elastic.connection import Json
from goodword.store.terms import queue_of, reach_of, terms_of

TIME = "@timestamp"
LONGEST_TERM = 1024

_KEYWORD = {"type": "keyword"}
_DATE = {"type": "date", "format": "epoch_millis||strict_date_optional_time"}
# These can still be filtered, sorted and summed, from doc values, and are cheaper to write.
_UNINDEXED_KEYWORD = {"type": "keyword", "index": False}
_INTEGER = {"type": "long", "index": False, "ignore_malformed": True}
_FRACTION = {"type": "float", "index": False, "ignore_malformed": True}
_SHOWN_ONLY = {"type": "keyword", "index": False, "doc_values": False}


def document_id(key: str) -> str:
    """An id may have 512 bytes and can't be empty, while a key can be anything."""
    return digest(key)


def term(value: str) -> str:
    """A stand-in that fits Lucene's limit, is as distinct as the value, and sorts like its start."""
    return value if len(value) <= LONGEST_TERM else value[:LONGEST_TERM] + digest(value)


def tombstone(key: str) -> bytes:
    """It has no time, which keeps it out of every search, Kibana's included."""
    return msgspec.json.encode({"erased": True, "key": term(key)})


class _Layout(NamedTuple):
    mapping: Json
    fields: Callable[[Any], Json]


def _mention_fields(mention: Mention) -> Json:
    post = mention.post
    return {
        "brand": term(mention.brand),
        "person": term(post.person),
        "author": post.author and term(post.author),
        "label": mention.label,
        "score": mention.toward and mention.toward.score,
        "text": post.text,
        "stance": mention.stance,
        "entities": [term(entity.text) for entity in mention.entities],
        "aspects": [term(aspect) for aspect in mention.aspects],
        "emotion": mention.emotion,
        "complaint": mention.complaint,
        "recommends": mention.recommends,
        "categories": sorted({opinion.category for opinion in mention.opinions}),
        "network": post.network and term(post.network),
        "followers": post.followers,
        "url": post.url and term(post.url),
        "model": term(mention.model),
        "mark": mention.mark,
        "corrected": mention.corrected,
        "queue": queue_of(mention),
        "reach": reach_of(mention),
        "terms": terms_of(mention),
    }


def _alert_fields(alert: Alert) -> Json:
    why = alert.explanation
    return {
        "brand": term(alert.brand),
        "kind": alert.kind,
        "state": alert.state,
        "severity": alert.severity,
        "updated_at": alert.updated_ms,
        "observed": alert.observed,
        "expected": alert.expected,
        "authors": why.authors,
        "phrases": [term(phrase) for phrase in why.phrases],
        "aspects": [term(aspect) for aspect in why.aspects],
        "reason": why.reason and term(why.reason),
    }


def _point_fields(point: ScorePoint) -> Json:
    counts = {name: getattr(point.hour, name) for name in COUNTS}
    score, low, high = point.image
    return {"brand": term(point.brand), "image_score": score, "image_low": low, "image_high": high, **counts}


def _advocate_fields(advocate: AdvocateScore) -> Json:
    return {
        "brand": term(advocate.brand),
        "author": term(advocate.author),
        "score": advocate.score,
        "standing": advocate.standing,
        "posts": advocate.posts,
        "as_of": advocate.as_of_ms,
    }


_PLAIN = _Layout({}, lambda _: {})
_LAYOUTS = {
    Mention.collection: _Layout(
        {
            **dict.fromkeys(("brand", "person", "label", "entities", "aspects", "queue"), _KEYWORD),
            **dict.fromkeys(
                ("author", "stance", "emotion", "categories", "network", "model"), _UNINDEXED_KEYWORD
            ),
            **dict.fromkeys(("score", "complaint", "recommends"), _FRACTION),
            **dict.fromkeys(("followers", "mark"), _INTEGER),
            "text": {"type": "text", "norms": False},
            "url": _SHOWN_ONLY,
            **{flag: {"type": "boolean"} for flag in ("erased", "corrected")},
            "reach": {"type": "long"},
            "terms": {"type": "text", "analyzer": "whitespace", "norms": False, "index_options": "docs"},
        },
        _mention_fields,
    ),
    Alert.collection: _Layout(
        {
            **dict.fromkeys(("brand", "kind", "state", "severity", "phrases", "aspects", "reason"), _KEYWORD),
            **dict.fromkeys(("observed", "authors"), _INTEGER),
            "expected": _FRACTION,
            "updated_at": _DATE,
        },
        _alert_fields,
    ),
    ScorePoint.collection: _Layout(
        {"brand": _KEYWORD, **dict.fromkeys(("image_score", "image_low", "image_high", *COUNTS), _INTEGER)},
        _point_fields,
    ),
    AdvocateScore.collection: _Layout(
        {
            **dict.fromkeys(("brand", "author", "standing"), _KEYWORD),
            **dict.fromkeys(("score", "posts"), _INTEGER),
            "as_of": _DATE,
        },
        _advocate_fields,
    ),
}


def properties(collection: str) -> Json:
    """The mapping of each field that `encode` writes."""
    return {
        TIME: _DATE,
        "key": _UNINDEXED_KEYWORD,
        "group": _KEYWORD,
        "writer": _KEYWORD,
        "unresolved": {"type": "boolean"},
        "record": {"type": "object", "enabled": False},
        **_LAYOUTS.get(collection, _PLAIN).mapping,
    }


def encode(record: Record) -> bytes:
    fields = _LAYOUTS.get(record.collection, _PLAIN).fields(record)
    fields[TIME] = record.time_ms
    fields["key"] = term(record.key)
    if not isinstance(record, Mention):
        fields["group"] = term(record.group)
        fields["unresolved"] = record.unresolved
        if (writer := record.writer) is not None:
            fields["writer"] = term(writer)
    # As a string, which the server passes over in one step and returns unchanged.
    fields["record"] = msgspec.json.encode(record).decode()
    return msgspec.json.encode(fields)


def decode(kind: type[R], document: Json) -> R:
    return msgspec.json.decode(document["_source"]["record"], type=kind)
