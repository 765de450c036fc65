"""Telling the wall, and scoring, of what has been stored."""

from collections.abc import Sequence

from agents.stage import Context
from goodword.domain.mentions import Removal
from goodword.domain.records import Record
from streams.codec import encode_spread
from streams.messages import Records
from streams.topics import Topic


def _send(context: Context, topic: Topic, records: Sequence[Record]) -> None:
    spread = context.layout.spread(topic, records, lambda each: getattr(each, "brand", ""))
    context.send(encode_spread(spread, Records.of))


def order_removal(context: Context, removals: Sequence[Removal]) -> None:
    """Have indexing delete mentions, if that is still to do, and announce it, however often either fails."""
    _send(context, Topic.MENTIONS, removals)


def announce(context: Context, records: Sequence[Record]) -> None:
    _send(context, Topic.EVENTS, records)
