"""Records for the tests of the stores."""

from typing import Any

from goodword.analytics.criteria import narrowed
from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.domain.alerts import Alert, Explanation
from goodword.domain.links import Lookup
from goodword.domain.mentions import Label, Mention, Opinion, Sentiment, mention_key
from goodword.domain.posts import Post
from goodword.domain.times import DAY_MS
from goodword.exports.rows import EXPORTS
from goodword.store.base import Store

START_MS = 20_700 * DAY_MS
_SCORES = {"negative": -0.8, "neutral": 0.0, "positive": 0.9}


def exported(store: Store, what: str, **criteria: Any) -> list[Any]:
    return list(EXPORTS[what](narrowed(Selection(View(store)), criteria)))


def lookup(key: str, after_ms: int = 0, name: str = "") -> Lookup:
    """The plainest record with an indexed attribute."""
    return Lookup(key=key, time_ms=START_MS + after_ms, name=name, service="made up", candidates=())


def mention(
    id_: object,
    after_ms: int = 0,
    brand: str = "Acme",
    author: str | None = "Pat",
    label: Label | None = "positive",
    text: str | None = None,
    followers: int | None = None,
    **fields: Any,
) -> Mention:
    post = Post(
        key=f"test:{id_}",
        id=str(id_),
        text=f"post number {id_}" if text is None else text,
        time_ms=START_MS + after_ms,
        author=author,
        followers=followers,
    )
    return Mention(
        key=mention_key(post.key, brand),
        time_ms=post.time_ms,
        brand=brand,
        post=post,
        toward=Sentiment(label, _SCORES[label]) if label else None,
        model="test",
        **fields,
    )


def judging(id_: object, *phrases: str, after_ms: int = 0, **fields: Any) -> Mention:
    """By an author of its own. Each phrase is an opinion's words, and then its aspect."""
    opinions = []
    for phrase in phrases:
        words, _, aspect = phrase.rpartition(" ")
        label: Label = "positive" if words in ("great", "friendly", "helpful", "fast") else "negative"
        opinions.append(Opinion(aspect.replace("_", " "), words, "service", label))
    usual = {
        "author": f"made_up_{id_}",
        "label": opinions[0].label,
        "names": ("Acme",),
        "text": f"Acme {id_}: {', '.join(phrases)}",
    }
    return mention(id_, after_ms, opinions=tuple(opinions), **usual | fields)


def alert(key: str, after_ms: int = 0, **fields: Any) -> Alert:
    time_ms = START_MS + after_ms
    usual = {
        "brand": "Acme",
        "kind": "negative_spike",
        "state": "open",
        "severity": "warning",
        "observed": 42,
        "expected": 7.1,
        "explanation": Explanation(),
    }
    return Alert(key=key, time_ms=time_ms, since_ms=time_ms, updated_ms=time_ms, **usual | fields)
