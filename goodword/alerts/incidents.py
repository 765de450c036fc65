"""Sightings to explained alerts."""

from collections import deque

from msgspec.structs import replace

from goodword.alerts.explanation import explain
from goodword.alerts.lookout import Detected, Grown, Lapsed, Noted, Sighting
from goodword.alerts.records import Alert, Explanation
from goodword.records import Mention
from goodword.scores.history import image_history
from goodword.scores.image import image_at
from goodword.store.base import MentionQuery, Store
from goodword.times import HOUR_MS, MINUTE_MS, floor_ms

_MOST_MENTIONS_READ = 1000


def _explained(store: Store, alert: Alert) -> Alert:
    """Reads nothing after the alert's latest minute, so that a fast replay says what the live run said."""
    alike = MentionQuery(
        brand=alert.brand,
        label=None if alert.kind == "volume_surge" else "negative",
        since_ms=alert.since_ms,
        until_ms=alert.updated_ms + MINUTE_MS,
    )
    authors = set()
    recent: deque[Mention] = deque(maxlen=_MOST_MENTIONS_READ)
    for mention in store.mentions(alike):
        if mention.post.dated:
            authors.add(mention.post.person)
            recent.append(mention)
    usual = MentionQuery(
        brand=alert.brand, until_ms=alert.since_ms, order="newest", limit=_MOST_MENTIONS_READ
    )
    explanation = explain(list(recent), list(store.mentions(usual)), len(authors))
    if alert.kind == "reputation_dip":
        history = image_history(store, alert.brand, floor_ms(alert.updated_ms, HOUR_MS))
        before, after = image_at(history, floor_ms(alert.since_ms, HOUR_MS)).score, image_at(history).score
        explanation = replace(explanation, score_before=before, score_after=after)
    return replace(alert, expected=round(alert.expected, 1), explanation=explanation)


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
    """The alert as the sighting leaves it. None for the end of one that began in a learned archive."""
    match sighting:
        case Noted():
            return _notable_alert(brand, sighting)
        case Lapsed(_, at_ms) if before:
            return replace(before, state="resolved", updated_ms=at_ms)
        case Grown(_, at_ms, observed, expected) if before:
            return _explained(store, replace(before, updated_ms=at_ms, observed=observed, expected=expected))
        case Detected(alert_key, signal) if before or signal.change != "resolved":
            alert = Alert(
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
                expected=signal.expected,
                explanation=Explanation(),
                escalated_ms=signal.at_ms
                if signal.change == "escalated"
                else before.escalated_ms
                if before
                else None,
            )
            return _explained(store, alert)
    return None
