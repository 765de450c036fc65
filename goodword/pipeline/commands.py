"""What people ask of the monitor. Applying a control twice is the same as applying it once."""

from msgspec import UNSET, Struct, UnsetType, structs

from goodword.analytics.rollups.upkeep import settle_if_kept
from goodword.domain.alerts import Alert, Handling
from goodword.domain.clock import now_ms
from goodword.domain.identities import account, digest
from goodword.domain.mentions import Answer, Correction, Mention, Verdict
from goodword.domain.records import Erasure, LastErasure, Record
from goodword.domain.snapshots import advocate_stub
from goodword.domain.sources import DeadLetter
from goodword.pipeline.amendments import Amended, reconcile
from goodword.pipeline.erase import drop_void, possible_authors, written_by
from goodword.pipeline.snapshots import Snapshots, snapshot_brands
from goodword.store.base import MentionQuery, Store
from goodword.store.terms import tag


class Handle(Struct, frozen=True, tag="handle"):
    """Acknowledge or mute an incident, or undo that. None leaves a flag as it is."""

    alert_id: str
    acknowledged: bool | None = None
    muted: bool | None = None


class Amend(Struct, frozen=True, tag="amend"):
    """Correct a mention, where None undoes that, or mark it as handled. What is unset stays as it is."""

    mention_key: str
    correction: Verdict | UnsetType | None = UNSET
    handled: bool | UnsetType = UNSET


class Forget(Struct, frozen=True, tag="forget"):
    author: str


Command = Handle | Amend | Forget


def handle(store: Store, control: Handle) -> list[Alert]:
    """Returns the alert, if there is one with that id."""
    alerts = list(store.get(Alert, [control.alert_id]).values())
    flags = {name: flag for name, flag in structs.asdict(control).items() if isinstance(flag, bool)}
    for alert in alerts:
        before = store.get(Handling, [alert.key]).get(
            alert.key, Handling(key=alert.key, time_ms=alert.time_ms)
        )
        store.write([structs.replace(before, **flags, updated_ms=now_ms())])
    return alerts


def find_mention(store: Store, key: str) -> Mention | None:
    """Even one that is set aside as not about its brand."""
    if found := store.get(Mention, [key]).get(key):
        return found
    return next((correction.mention for correction in store.get(Correction, [key]).values()), None)


def amend_mention(store: Store, control: Amend) -> Amended:
    """Returns nothing where there is no such mention."""
    if not (mention := find_mention(store, control.mention_key)):
        return Amended()
    key, time_ms = mention.key, mention.time_ms
    if control.handled is not UNSET:
        store.write([Answer(key=key, time_ms=time_ms, handled=control.handled, updated_ms=now_ms())])
    if control.correction is not UNSET:
        correction = Correction(
            key=key,
            time_ms=time_ms,
            group=mention.brand,
            verdict=control.correction,
            mention=mention,
            updated_ms=now_ms(),
        )
        store.write([correction])
        drop_void(store, [correction])
    return reconcile(store, [key])


def apply(store: Store, control: Handle | Amend) -> list[Record]:
    """Returns what to tell the wall."""
    return [*handle(store, control)] if isinstance(control, Handle) else amend_mention(store, control).news


def forget(store: Store, control: Forget) -> int:
    """Erase all that an author wrote, and refuse their posts from now on. Returns the number of mentions."""
    name = account(control.author)
    # On Bluesky an author is a DID, but is known by a handle.
    posts = [mention.post for mention in store.mentions(MentionQuery(terms=((tag("handle", name),),)))]
    corrections = list(store.scan(Correction))
    posts += [each.post for each in corrections if account(each.post.handle or "") == name]
    people = {name, *(post.person for post in posts)}
    # First, so that a running monitor stops taking their posts before we look for them.
    store.write([Erasure(key=digest(person), time_ms=0) for person in people])
    mentions, others = written_by(store, people)
    # One that is set aside as not about its brand has no mention to find it by.
    others += [each for each in corrections if each.post.reposted_person in people]
    others += [letter for letter in store.scan(DeadLetter) if people & possible_authors(letter)]
    # For every brand, since a score can outlive its mentions until the next flush.
    scored_brands = snapshot_brands(store)
    scores = [
        advocate_stub(brand, person) for brand in {*store.brands(), *scored_brands} for person in people
    ]
    store.write([], [*scores, *mentions, *others])
    if scored_brands:
        snapshots = Snapshots(store)
        snapshots.note(mentions)
        snapshots.flush()
    settle_if_kept(store)
    store.write([LastErasure(time_ms=now_ms())])
    store.purge()
    return len(mentions)
