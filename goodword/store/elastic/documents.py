"""How records become documents. `record` holds the whole of one; the other fields are for queries."""

from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from goodword.domain.alerts import Alert
from goodword.domain.identities import digest
from goodword.domain.mentions import Mention, Tombstone
from goodword.domain.records import Json, R, Record
from goodword.domain.scores import AdvocateScore, Counts, ScorePoint
from goodword.store.fields import COLUMNS, indexed
from goodword.store.migrations import VERSION

TIME = "@timestamp"
_LONGEST_TERM = 1024
# The version of a tombstone, which no revision of a mention can pass.
ERASED = 2**31 - 1

_KEYWORD = {"type": "keyword"}
_DATE = {"type": "date", "format": "epoch_millis||strict_date_optional_time"}
# These can still be filtered, sorted and summed, from doc values, and are cheaper to write.
_UNINDEXED_KEYWORD = {"type": "keyword", "index": False}
_INTEGER = {"type": "long", "index": False, "ignore_malformed": True}
_FRACTION = {"type": "float", "index": False, "ignore_malformed": True}
_SHOWN_ONLY = {"type": "keyword", "index": False, "doc_values": False}
_COUNTS = ("mentions", *Counts._fields)


def document_id(key: str) -> str:
    """A key's document id. An id may have 512 bytes and can't be empty, while a key can be anything."""
    return digest(key)


def term(value: str) -> str:
    """A stand-in that fits Lucene's limit, is as distinct as the value, and sorts like its start."""
    return value if len(value) <= _LONGEST_TERM else value[:_LONGEST_TERM] + digest(value)


class _Layout(NamedTuple):
    mapping: Json
    fields: Callable[[Any], Json]


def _mention_fields(mention: Mention) -> Json:
    post, (columns, terms) = mention.post, indexed(mention)
    own = {"columns": columns, "terms": terms}
    # With no time, Kibana passes over it.
    if mention.excluded:
        return own | {TIME: None}
    return own | {
        "brand": term(mention.brand),
        "person": term(post.person.account),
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
        "corrected": mention.corrected,
        "queue": columns["queue"],
        "reach": columns["reach"],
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
    counts = {name: getattr(point.counts, name) for name in _COUNTS}
    score, low, high = point.image
    return {"brand": term(point.brand), "image_score": score, "image_low": low, "image_high": high, **counts}


def _advocate_fields(advocate: AdvocateScore) -> Json:
    return {
        "brand": term(advocate.brand),
        "author": term(advocate.author),
        "network": term(advocate.network),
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
            "followers": _INTEGER,
            "columns": {
                "properties": {
                    name: {
                        "type": "long" if field.column == "integer" else "keyword",
                        "index": name in ("brand", "time_ms"),
                    }
                    for name, field in COLUMNS.items()
                }
            },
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
        {"brand": _KEYWORD, **dict.fromkeys(("image_score", "image_low", "image_high", *_COUNTS), _INTEGER)},
        _point_fields,
    ),
    AdvocateScore.collection: _Layout(
        {
            **dict.fromkeys(("brand", "author", "network", "standing"), _KEYWORD),
            **dict.fromkeys(("score", "posts"), _INTEGER),
            "as_of": _DATE,
        },
        _advocate_fields,
    ),
}


def properties(kind: type[Record]) -> Json:
    """The mapping of each field that `encode` writes."""
    return {
        TIME: _DATE,
        "key": _UNINDEXED_KEYWORD,
        "format": {"type": "short"},
        "indexed": {"properties": dict.fromkeys(kind.indexed, _KEYWORD)},
        "record": {"type": "object", "enabled": False},
        **_LAYOUTS.get(kind.collection, _PLAIN).mapping,
    }


def encode(record: Record) -> bytes:
    if isinstance(record, Tombstone):
        # It has no time, which keeps it out of every search, Kibana's included.
        return msgspec.json.encode({"erased": True, "key": term(record.key)})
    values = ((name, getattr(record, name)) for name in record.indexed)
    return msgspec.json.encode(
        {
            TIME: record.time_ms,
            "key": term(record.key),
            "format": VERSION,
            "indexed": {name: term(value) for name, value in values if value is not None},
            # As a string, which the server passes over in one step and returns unchanged.
            "record": msgspec.json.encode(record).decode(),
            **_LAYOUTS.get(record.collection, _PLAIN).fields(record),
        }
    )


def decode(kind: type[R], document: Json) -> R | None:
    """The record of a kind that a document holds. The mentions' index holds tombstones too."""
    source = document.get("_source", {})
    if kind is Tombstone:
        return kind(key=source["key"], time_ms=0) if "erased" in source else None
    return msgspec.json.decode(source["record"], type=kind) if "record" in source else None
