"""Applying what people ask of the monitor."""

import msgspec
from msgspec import UNSET
from msgspec.structs import replace

from goodword.domain.alerts import Handling
from goodword.domain.clock import now_ms
from goodword.domain.commands import Amend, Command, Forget, Handle
from goodword.domain.mentions import Mention
from goodword.domain.records import Record
from goodword.pipeline.commit import mark_replied
from goodword.pipeline.forget import forget, people_meant
from goodword.store.base import Store


def _handle(store: Store, command: Handle) -> list[Record]:
    if not (alert := store.alerts.one(command.alert_id)):
        return []
    flags = {name: flag for name, flag in msgspec.structs.asdict(command).items() if isinstance(flag, bool)}
    untouched = Handling(key=alert.key, time_ms=alert.time_ms)
    store.handlings.update(
        [alert.key], lambda _, old: replace(old or untouched, **flags, updated_ms=now_ms())
    )
    return [alert]


def _amend(store: Store, command: Amend) -> list[Record]:
    def amended(_: str, mention: Mention | None) -> Mention | None:
        if mention and command.handled is not UNSET:
            mention = replace(mention, handled=command.handled, handled_ms=now_ms())
        if mention and command.correction is not UNSET:
            mention = mention.with_correction(command.correction, now_ms())
        return mention

    changed = list(store.update(Mention, [command.mention_key], amended).values())
    # A correction can make it a complaint.
    return [*(mark_replied(store, changed) or changed)]


def apply(store: Store, command: Command) -> list[Record]:
    """Apply a command, and return what the walls and the scores should hear: nothing if it found nothing."""
    match command:
        case Handle():
            return _handle(store, command)
        case Amend():
            return _amend(store, command)
        case Forget():
            return [*forget(store, people_meant(store, command.author))]
