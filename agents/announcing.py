"""Telling the wall, and scoring, of what has been stored."""

from collections.abc import Sequence
from operator import attrgetter

from msgspec.structs import replace

from agents.stage import Context
from goodword.domain.alerts import Alert
from goodword.domain.mentions import Mention
from goodword.domain.sources import SourceHealth
from goodword.pipeline.amendments import Amended
from streams.codec import Outgoing, encode, encode_spread
from streams.messages import Records
from streams.topics import Topic

_BRAND = attrgetter("brand")


def _removals(context: Context, topic: Topic, mentions: Sequence[Mention]) -> list[Outgoing]:
    blank = [
        replace(each, post=replace(each.post, text=""), entities=(), aspects=(), opinions=(), relations=())
        for each in mentions
    ]
    return encode_spread(context.layout.spread(topic, blank, _BRAND), lambda some: Records(removed=some))


def order_removal(context: Context, mentions: Sequence[Mention]) -> None:
    """Indexing deletes them, if that is still to do, and then announces it, however often either fails."""
    context.send(_removals(context, Topic.MENTIONS, mentions))


def announce_removal(context: Context, mentions: Sequence[Mention]) -> None:
    context.send(_removals(context, Topic.EVENTS, mentions))


def announce_amended(context: Context, amended: Amended) -> None:
    if amended.news:
        announce(context, amended.changed)
        announce_removal(context, amended.removed)


def announce(
    context: Context,
    mentions: Sequence[Mention] = (),
    alerts: Sequence[Alert] = (),
    sources: Sequence[SourceHealth] = (),
) -> None:
    layout = context.layout
    messages = encode_spread(layout.spread(Topic.EVENTS, mentions, _BRAND), Records)
    messages += encode_spread(layout.spread(Topic.EVENTS, alerts, _BRAND), lambda some: Records(alerts=some))
    if sources:
        messages.append(encode(layout.partition(Topic.EVENTS), Records(sources=sources)))
    context.send(messages)
