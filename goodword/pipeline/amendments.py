"""Bringing stored mentions into line with corrections, with the brand's replies, and with people's ticks.

As with erasures, whoever records one of these then looks for the mention, and whoever stores a mention then
looks for them. So a replay keeps them, and the order of arrival makes no difference.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from goodword.analytics.formulas.image import SIGNS
from goodword.domain.mentions import Answer, Correction, Mention, Removal, Sentiment, reply_key
from goodword.domain.posts import Premise
from goodword.domain.records import Record
from goodword.nlp.own_opinions import complains
from goodword.store.base import MentionQuery, Store
from goodword.store.terms import tag


class Amended(NamedTuple):
    changed: Sequence[Mention] = ()
    removed: Sequence[Mention] = ()

    @property
    def news(self) -> list[Record]:
        """What to tell the wall."""
        return [*self.changed, *(Removal(key=each.key, time_ms=each.time_ms) for each in self.removed)]


def corrected(mention: Mention, correction: Correction | None) -> Mention:
    if correction and correction.verdict and correction.verdict != "irrelevant":
        toward = Sentiment(correction.verdict, float(SIGNS[correction.verdict]))
        return replace(mention, toward=toward, corrected=True, uncorrected=mention.model_toward)
    return (
        replace(mention, toward=mention.uncorrected, corrected=False, uncorrected=None)
        if mention.corrected
        else mention
    )


def _answered(mention: Mention, answers: dict[str, Answer]) -> Mention:
    reply, tick = answers.get(reply_key(mention.brand, mention.post.address)), answers.get(mention.key)
    replied = reply is not None and reply.follows(mention.post)
    return replace(mention, replied=replied, handled=bool(tick and tick.handled))


def _as_due(store: Store, mentions: Collection[Mention], corrections: dict[str, Correction]) -> list[Mention]:
    due = [corrected(mention, corrections.get(mention.key)) for mention in mentions]
    complaints = list(filter(complains, due))
    keys = [key for each in complaints for key in (each.key, reply_key(each.brand, each.post.address))]
    answers = store.get(Answer, keys)
    return [_answered(each, answers) if complains(each) else each for each in due]


def irrelevant(corrections: dict[str, Correction]) -> set[str]:
    return {key for key, correction in corrections.items() if correction.verdict == "irrelevant"}


def reconcile(store: Store, keys: Collection[str]) -> Amended:
    """Returns all of these mentions as they now stand, so that a repeated call announces the same."""
    while keys:
        corrections, stored = store.get(Correction, keys), store.get(Mention, keys)
        aside = irrelevant(corrections)
        absent = corrections.keys() - stored.keys() - aside
        # One that is absent and yet has a revision was deleted.
        restored = {key: corrections[key].mention for key in absent - store.revisions(absent).keys()}
        kept = [mention for key, mention in (stored | restored).items() if key not in aside]
        due = [each for each in _as_due(store, kept, corrections) if each != stored.get(each.key)]
        unwanted = [stored[key] for key in aside & stored.keys()]
        if not due and not unwanted:
            return Amended(kept, [corrections[key].mention for key in aside])
        # And look again, since another process may have taken the same revision.
        store.write([replace(each, revision=each.revision + 1) for each in due])
        if unwanted:
            store.set_aside(unwanted)
    return Amended()


def amend(store: Store, written: Sequence[Mention]) -> Amended:
    """Call it after a write of mentions."""
    corrections = store.get(Correction, [mention.key for mention in written])
    due = _as_due(store, written, corrections)
    differing = {ours.key for ours, theirs in zip(written, due, strict=True) if ours != theirs}
    return reconcile(store, differing | irrelevant(corrections))


def note_replies(store: Store, threads: Sequence[Record]) -> Amended:
    """Call it after a write of premises. A complaint that one of them answers is marked as replied to."""
    replies = [each for each in threads if isinstance(each, Premise) and each.post.parent_address]
    if not replies:
        return Amended()
    addresses = [each.post.parent_address or "" for each in replies]
    store.write(
        [
            Answer(key=reply_key(each.brand, address), time_ms=each.time_ms, premise=each.key)
            for each, address in zip(replies, addresses, strict=True)
        ]
    )
    complaints = store.mentions(MentionQuery(terms=(tuple(tag("address", each) for each in addresses),)))
    return amend(store, list(complaints))
