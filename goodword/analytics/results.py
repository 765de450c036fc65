"""The public rows that `export`, the API, the websocket and webhooks all give."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from goodword.domain.alerts import Alert, Handling
from goodword.domain.mentions import Mention
from goodword.domain.posts import Post
from goodword.domain.sources import DeadLetter
from goodword.domain.times import iso
from goodword.store.base import MentionQuery, Store

Row = dict[str, Any]

_MAX_STRAY_POSTS = 100


def mention_row(mention: Mention) -> Row:
    post = mention.post
    return {
        "id": post.id,
        "brand": mention.brand,
        "label": mention.label,
        "score": mention.toward.score if mention.toward else None,
        "author": post.author,
        "handle": post.handle,
        "author_name": post.author_name,
        "created_at": iso(mention.time_ms),
        "text": post.text,
        "url": post.url,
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


def newest_ms(store: Store) -> int:
    """The time that scores are as of. A stray post stamped in the future must not age all the others."""
    for limit in (1, _MAX_STRAY_POSTS):
        newest = list(store.mentions(MentionQuery(order="newest", limit=limit)))
        dated, time_ms = max(((each.post.dated, each.time_ms) for each in newest), default=(True, 0))
        if dated:
            break
    return time_ms


def incident_row(alert: Alert) -> Row:
    return {
        "id": alert.key,
        "brand": alert.brand,
        "kind": alert.kind,
        "state": alert.state,
        "severity": alert.severity,
        "opened_at": iso(alert.time_ms),
        "since": iso(alert.since_ms),
        "escalated_at": None if alert.escalated_ms is None else iso(alert.escalated_ms),
        "resolved_at": None if alert.unresolved else iso(alert.updated_ms),
    }


def alert_rows(store: Store, alerts: Iterable[Alert]) -> Iterator[Row]:
    alerts = list(alerts)
    handlings = store.get(Handling, [alert.key for alert in alerts])
    quoted = store.get(Mention, {key for alert in alerts for key in alert.explanation.examples})
    for alert in alerts:
        handling, why = handlings.get(alert.key), alert.explanation
        yield {
            **incident_row(alert),
            "until": None if alert.until_ms is None else iso(alert.until_ms),
            "observed": alert.observed,
            "expected": alert.expected,
            "authors": why.authors,
            "phrases": list(why.phrases),
            "aspects": list(why.aspects),
            "reason": why.reason,
            "score_before": why.score_before,
            "score_after": why.score_after,
            "posts": [mention_row(quoted[key]) for key in why.examples if key in quoted],
            "acknowledged": bool(handling and handling.acknowledged),
            "muted": bool(handling and handling.muted),
        }


def quote_row(post: Post) -> Row:
    return {
        "id": post.id,
        "author": post.author,
        "handle": post.handle,
        "author_name": post.author_name,
        "created_at": iso(post.time_ms),
        "text": post.text,
        "url": post.url,
    }


def dead_letter_row(letter: DeadLetter) -> Row:
    return {"source": letter.source, "position": letter.position, "reason": letter.reason, "raw": letter.raw}
