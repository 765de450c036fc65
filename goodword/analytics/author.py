"""One author: their score for each brand, and their conversations with it."""

import dataclasses
from collections.abc import Iterator, Sequence
from datetime import datetime

from typing_extensions import TypedDict

from goodword.analytics.mentions import MentionRow, QuoteRow, mention_row, quote_row
from goodword.analytics.people import AdvocateRow, advocate_rows
from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.domain.mentions import Mention
from goodword.domain.posts import latest_reply, likeliest_parent
from goodword.store.fields import person_code
from goodword.store.filters import Is


class ConversationRow(TypedDict):
    parent: QuoteRow | None
    mention: MentionRow
    reply: QuoteRow | None


class AuthorRow(TypedDict):
    author: str
    handle: str
    name: str | None
    source: str
    scores: list[AdvocateRow]
    conversations: list[ConversationRow]


def _conversations(view: View, mentions: Sequence[Mention]) -> Iterator[ConversationRow]:
    parents = list(view.store.premises.at({each.post.parent_address or "" for each in mentions}))
    replies = list(view.store.premises.replying_to({each.post.address for each in mentions}))
    for mention in mentions:
        parent, reply = (
            likeliest_parent(mention.post, parents),
            latest_reply(mention.post, mention.brand, replies),
        )
        yield {
            "parent": quote_row(parent.post) if parent else None,
            "mention": mention_row(view.brands, mention),
            "reply": quote_row(reply.post) if reply else None,
        }


def author_row(selection: Selection, limit: int) -> AuthorRow | None:
    """The person who wrote the selection's newest post, within the selection."""
    for newest in selection.store.mentions(selection.filter, "newest", 1):
        theirs = selection.where(Is("person", person_code(newest.post.person)))
        theirs = dataclasses.replace(theirs, chosen=tuple(theirs.counts()))
        if scores := sorted(advocate_rows(theirs), key=lambda row: (-row["posts"], row["brand"])):
            latest = max(scores, key=lambda row: datetime.fromisoformat(row["last_post_at"]))
            mentions = list(selection.store.mentions(theirs.filter, "newest", limit))
            return {
                "author": latest["author"],
                "handle": latest["handle"],
                "name": latest["name"],
                "source": latest["source"],
                "scores": scores,
                "conversations": list(_conversations(selection.view, mentions)),
            }
    return None
