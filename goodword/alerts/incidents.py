"""Sightings to explained alerts."""

from collections import deque

from msgspec.structs import replace

from goodword.alerts.detectors import Signal
from goodword.alerts.explanation import explain
from goodword.alerts.lookout import Detected, Lapsed, Noted, Sighting
from goodword.alerts.records import Alert, Explanation
from goodword.records import Mention
from goodword.scores.image import image_score
from goodword.store.base import MentionQuery, Store
from goodword.times import HOUR_MS, MINUTE_MS, floor_ms

_MOST_MENTIONS_READ = 2000


def _explanation(store: Store, brand: str, signal: Signal) -> Explanation:
    """Reads nothing after the signal's minute, so that a fast replay says what the live run said."""
    alike = MentionQuery(brand=brand, label=None if signal.kind == "volume_surge" else "negative")
    authors = set()
    recent: deque[Mention] = deque(maxlen=_MOST_MENTIONS_READ)
    for mention in store.mentions(
        replace(alike, since_ms=signal.since_ms, until_ms=signal.at_ms + MINUTE_MS)
    ):
        if mention.post.dated:
            authors.add(mention.post.person)
            recent.append(mention)
    before = MentionQuery(brand=brand, until_ms=signal.since_ms, order="newest", limit=_MOST_MENTIONS_READ)
    explanation = explain(list(recent), list(store.mentions(before)), len(authors))
    if signal.kind != "reputation_dip":
        return explanation
    hours = store.hours(brand)
    score_before, score_after = (
        image_score(hours, floor_ms(ms, HOUR_MS)) for ms in (signal.since_ms, signal.at_ms)
    )
    return replace(explanation, score_before=score_before, score_after=score_after)


def _notable_alert(brand: str, noted: Noted) -> Alert:
    mention = noted.mention
    return Alert(
        key=noted.alert_key,
        time_ms=mention.time_ms,
        group=brand,
        brand=brand,
        kind="notable_post",
        state="open",
        severity="warning",
        since_ms=mention.time_ms,
        updated_ms=mention.time_ms,
        observed=noted.notable.observed,
        expected=0.0,
        explanation=Explanation(
            noted.notable.observed,
            aspects=mention.aspects[:5],
            examples=(mention.key,),
            reason=noted.notable.reason,
        ),
    )


def updated_alert(store: Store, brand: str, sighting: Sighting, before: Alert | None) -> Alert | None:
    """The alert as the sighting leaves it. None for the end of one that began while an archive was being learned."""
    match sighting:
        case Noted():
            return _notable_alert(brand, sighting)
        case Lapsed(_, at_ms):
            return replace(before, state="resolved", updated_ms=at_ms) if before else None
        case Detected(alert_key, signal):
            if signal.change == "resolved" and not before:
                return None
            return Alert(
                key=alert_key,
                time_ms=before.time_ms if before else signal.at_ms,
                group=brand,
                brand=brand,
                kind=signal.kind,
                state="open" if signal.change == "opened" or not before else signal.change,
                severity=signal.severity,
                since_ms=signal.since_ms,
                updated_ms=signal.at_ms,
                observed=signal.observed,
                expected=round(signal.expected, 1),
                explanation=_explanation(store, brand, signal),
            )
