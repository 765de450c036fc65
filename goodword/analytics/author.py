"""One author: their score for each brand, and their conversations with it."""

import heapq
from collections.abc import Sequence

from goodword.analytics.people import advocate_row, authors
from goodword.analytics.results import Row, mention_row, quote_row
from goodword.analytics.selection import Selection
from goodword.domain.mentions import Answer, Mention, reply_key
from goodword.domain.posts import Premise, likeliest_parent
from goodword.store.base import Store


def _conversations(store: Store, mentions: Sequence[Mention]) -> list[Row]:
    parents = list(store.scan(Premise, {each.post.parent_address or "" for each in mentions}))
    answers = store.get(Answer, [reply_key(each.brand, each.post.address) for each in mentions])
    replies = store.get(Premise, [answer.premise or "" for answer in answers.values()])
    rows = []
    for mention in mentions:
        parent = likeliest_parent(mention.post, parents)
        answer = answers.get(reply_key(mention.brand, mention.post.address))
        reply = replies.get(answer.premise or "") if answer and answer.follows(mention.post) else None
        rows.append(
            {
                "parent": quote_row(parent.post) if parent else None,
                "mention": mention_row(mention),
                "reply": quote_row(reply.post) if reply else None,
            }
        )
    return rows


def author_row(store: Store, selection: Selection, limit: int) -> Row | None:
    """Of `selection.author`, or None if they have no mention in it."""
    by_brand = list(authors(store, selection))
    if not by_brand:
        return None
    scores = [advocate_row(theirs, len(theirs), advocacy) for theirs, advocacy in by_brand]
    everything = (mention for theirs, _ in by_brand for mention in theirs)
    newest = heapq.nlargest(limit, everything, key=lambda mention: (mention.time_ms, mention.key))
    latest = next(row for row in scores if row["brand"] == newest[0].brand)
    return {
        **{name: latest[name] for name in ("author", "handle", "name")},
        "scores": sorted(scores, key=lambda row: -row["posts"]),
        "conversations": _conversations(store, newest),
    }
