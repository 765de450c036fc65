"""Finding whom a name means, and erasing all that they wrote."""

import logging
from collections.abc import Collection
from typing import NamedTuple

from goodword.domain.clock import now_ms
from goodword.domain.errors import GoodwordError
from goodword.domain.identities import ANY_NETWORK, Erasure, LastErasure, Person, account, qualified_name
from goodword.domain.mentions import Removal
from goodword.pipeline.erase import delete_posts, posts_by, void_among
from goodword.pipeline.scores import ScoreWriter
from goodword.store.base import Store
from goodword.store.filters import Is

log = logging.getLogger(__name__)

_MAX_LISTED = 20


class UnknownPersonError(GoodwordError):
    """A name means nobody, or more than one person."""


class _Found(NamedTuple):
    """The people who go by a name, each with the name that they are shown under."""

    by_account: dict[Person, str]
    by_display_name: dict[Person, str]


def _called(store: Store, name: str, network: str = ANY_NETWORK) -> _Found:
    # A score can outlive its mentions until the next flush. An upgraded one has no network.
    scored = {score.network for score in store.advocate_scores.by([name])} - {ANY_NETWORK}
    found = _Found({Person(each, name): "" for each in scored if network in (ANY_NETWORK, each)}, {})
    for record in (*posts_by(store, [name]), *store.mentions(Is("display_name", name), with_excluded=True)):
        post = record.post
        if network in (ANY_NETWORK, post.source):
            if post.reposted_account == name:
                found.by_account.setdefault(Person(post.source, name), "")
            if name in (post.person.account, account(post.handle or "")):
                found.by_account[post.person] = post.author_name or ""
            elif account(post.author_name or "") == name:
                found.by_display_name[post.person] = post.author_name or ""
    return found


def _listed(people: dict[Person, str]) -> str:
    names = [f"{person} ({shown})" if shown else str(person) for person, shown in sorted(people.items())]
    more = f" and {len(names) - _MAX_LISTED:,} more" if len(names) > _MAX_LISTED else ""
    # They are strangers' text, on its way to a terminal.
    return "".join(filter(str.isprintable, ", ".join(names[:_MAX_LISTED]))) + more


def people_meant(store: Store, text: str) -> list[Person]:
    """Find whom NAME, NETWORK:NAME or *:NAME means. If in doubt it raises, and lists the choices."""
    if not account(text.rpartition("*:")[2]):
        raise UnknownPersonError("name the author to forget")
    # Either part may hold a colon: a feed's network is `rss:HOST`, and a Bluesky account `did:plc:ID`.
    parts = qualified_name(text).split(":")
    readings = [Person(":".join(parts[:cut]), account(":".join(parts[cut:]))) for cut in range(1, len(parts))]
    if readings and (everywhere := readings[0]).network == ANY_NETWORK:
        return [everywhere, *_called(store, everywhere.account).by_account]
    readings.append(unqualified := Person(ANY_NETWORK, account(text)))
    marks = {key for erasure in store.erasures.all() for key in (erasure.key, erasure.account_digest)}
    for reading in readings:
        by_account, by_display_name = _called(store, name := reading.account, reading.network)
        others = {person: shown for person, shown in by_display_name.items() if person not in by_account}
        # A second run finds nobody, and purges what the first left on the disk.
        if len(by_account) == 1 or (not by_account and reading.erasure_key in marks):
            if others:
                log.info("Left alone, with that display name: %s", _listed(others))
            # On Bluesky the name is a handle, and the account a DID.
            return [*by_account, *(Person(person.network, name) for person in by_account)]
        if by_account or others:
            raise UnknownPersonError(
                f"{text} could mean {_listed(by_account | others)}. "
                "Nothing was erased: name one as NETWORK:NAME"
            )
    if any(unqualified.account in letter.possible_accounts() for letter in store.dead_letters.all()):
        return [unqualified]
    raise UnknownPersonError(
        f"nobody called {text} is stored; `*:NAME` refuses a name's future posts on every network"
    )


def forget(store: Store, people: Collection[Person]) -> list[Removal]:
    """Erase all that some people wrote, and refuse their posts from now on."""
    # First, so that a running monitor stops taking their posts before we look for them.
    store.write(list(map(Erasure.of, people)))
    accounts = {person.account for person in people}
    letters = [letter for letter in store.dead_letters.all() if accounts & letter.possible_accounts()]
    removals = delete_posts(store, [*void_among(store, posts_by(store, accounts)), *letters])
    scores = ScoreWriter(store)
    # For every brand, since a score can outlive its mentions until the next flush.
    scores.note([*removals, *store.advocate_scores.by(accounts)])
    scores.flush()
    store.write([LastErasure(time_ms=now_ms())])
    store.purge()
    return removals
