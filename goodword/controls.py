"""What people ask of the monitor. Applying a control twice is the same as applying it once."""

import re

from msgspec import Struct, structs

from goodword.alerts.records import Alert, Handling
from goodword.records import DeadLetter, Erasure, Mention, Premise, Record, WaitingReply, account, digest
from goodword.scores.snapshots import Snapshots, advocate_stub, snapshot_brands
from goodword.store.base import MentionQuery, Store


class Handle(Struct, frozen=True, tag="handle"):
    """Acknowledge or mute an incident, or undo that. None leaves a flag as it is."""

    alert_id: str
    acknowledged: bool | None = None
    muted: bool | None = None


class Forget(Struct, frozen=True, tag="forget"):
    author: str


Control = Handle | Forget


def handle(store: Store, control: Handle) -> list[Alert]:
    """Returns the alert, if there is one with that id."""
    alerts = list(store.get(Alert, [control.alert_id]).values())
    flags = {name: flag for name, flag in structs.asdict(control).items() if isinstance(flag, bool)}
    for alert in alerts:
        before = store.get(Handling, [alert.key]).get(
            alert.key, Handling(key=alert.key, time_ms=alert.time_ms)
        )
        store.write([structs.replace(before, **flags)])
    return alerts


def forget(store: Store, control: Forget) -> int:
    """Erase all that an author wrote, and refuse their posts from now on. Returns the number of mentions."""
    name = account(control.author)
    # On Bluesky an author is a DID, but is known by a handle, which is a domain.
    posts = (mention.post for mention in store.mentions(MentionQuery())) if "." in name else ()
    dids = {p.person for p in posts if p.network == "bluesky" and account(p.author_name or "") == name}
    return sum(_forget_person(store, person) for person in {name, *dids})


def _forget_person(store: Store, person: str) -> int:
    # First, so that a running monitor stops taking their posts before we look for them.
    store.write([Erasure(key=digest(person), time_ms=0)])
    brands, scored_brands = store.brands(), snapshot_brands(store)
    mentions = [m for brand in brands for m in store.mentions(MentionQuery(brand=brand, person=person))]
    others: list[Record] = [reply for reply in store.scan(WaitingReply) if reply.post.person == person]
    others += [premise for premise in store.scan(Premise) if premise.post.person == person]
    # A rejected row has no known author, so it goes if any of its cells is the name.
    as_cell = re.compile(rf'(?:^|[",;|\t])\s*@?{re.escape(person)}\s*(?:$|[",;|\t])')
    others += [letter for letter in store.scan(DeadLetter) if as_cell.search(letter.raw.casefold())]
    # For every brand, since a score can outlive its mentions until the next flush.
    scores = [advocate_stub(brand, person) for brand in {*brands, *scored_brands}]
    store.write([], [*scores, *mentions, *others])
    if scored_brands:
        snapshots = Snapshots(store)
        snapshots.note(mentions)
        snapshots.flush()
    store.purge()
    return len(mentions)


def expire_mentions(store: Store, before_ms: int) -> None:
    """Retention: drop the older mentions, and take them out of any snapshots of the scores."""
    snapshots = Snapshots(store)
    if snapshot_brands(store):
        snapshots.note(store.mentions(MentionQuery(until_ms=before_ms)))
    store.expire(Mention, before_ms)
    snapshots.flush()
