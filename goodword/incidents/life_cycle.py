"""Turns detection events into explained alerts."""

from collections import deque

from msgspec.structs import replace

from goodword.analytics.history import scores_as_known
from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.detection.brand_detector import Detected, DetectionEvent, Expired, Grown, NotableFound
from goodword.detection.counts import Extent, Signal
from goodword.domain.alerts import STATE_AFTER, Alert, Explanation, Kind, Severity
from goodword.domain.mentions import Mention
from goodword.domain.times import HOUR_MS, floor_ms
from goodword.incidents.explanation import explain
from goodword.store.base import Store
from goodword.store.filters import EVERYTHING, Is, Period

_MAX_MENTIONS_READ = 1000


def _explanation(store: Store, alert: Alert, extent: Extent) -> Explanation:
    """Explain an alert from nothing later than its extent, so that a replay equals the live run."""
    brand = Is("brand", alert.brand)
    alike = brand & Period(extent.since_ms, extent.until_ms)
    alike &= EVERYTHING if alert.kind == "volume_surge" else Is("label", "negative")
    authors = set()
    recent: deque[Mention] = deque(maxlen=_MAX_MENTIONS_READ)
    for mention in store.mentions(alike):
        if mention.post.dated:
            authors.add(mention.post.person)
            recent.append(mention)
    usual = store.mentions(brand & Period(until_ms=extent.since_ms), "newest", _MAX_MENTIONS_READ)
    explanation = explain(list(recent), list(usual), len(authors))
    if alert.kind != "reputation_dip":
        return explanation
    hours = Period(floor_ms(extent.since_ms, HOUR_MS), floor_ms(extent.until_ms, HOUR_MS))
    before, after = scores_as_known(Selection(View(store), (alert.brand,), hours))
    return replace(explanation, score_before=before, score_after=after)


def _measured(store: Store, alert: Alert, at_ms: int, extent: Extent) -> Alert:
    return replace(
        alert,
        updated_ms=at_ms,
        until_ms=extent.until_ms,
        observed=extent.observed,
        expected=round(extent.expected, 1),
        explanation=_explanation(store, alert, extent),
    )


def _new_alert(brand: str, alert_key: str, kind: Kind, at_ms: int, severity: Severity = "warning") -> Alert:
    """Build an open alert that has no figures yet."""
    return Alert(
        key=alert_key,
        time_ms=at_ms,
        brand=brand,
        kind=kind,
        state="open",
        severity=severity,
        since_ms=at_ms,
        updated_ms=at_ms,
        observed=0,
        expected=0.0,
        explanation=Explanation(),
    )


def _changed_alert(before: Alert, signal: Signal) -> Alert:
    escalated_ms = signal.at_ms if signal.change == "escalated" else before.escalated_ms
    return replace(
        before, state=STATE_AFTER[signal.change], severity=signal.severity, escalated_ms=escalated_ms
    )


def _notable_alert(brand: str, event: NotableFound) -> Alert:
    alert_key, mention, notable = event
    alert = _new_alert(brand, alert_key, "notable_post", mention.time_ms)
    explanation = Explanation(
        notable.observed, aspects=mention.aspects[:5], examples=(mention.key,), reason=notable.reason
    )
    return replace(alert, observed=notable.observed, explanation=explanation)


def updated_alert(store: Store, brand: str, event: DetectionEvent, before: Alert | None) -> Alert | None:
    """Apply an event to its alert. Return None if that began in an archive, and was never stored."""
    match event:
        case NotableFound():
            return _notable_alert(brand, event)
        case Expired(_, at_ms) if before:
            return replace(before, state="resolved", updated_ms=at_ms)
        case Grown(_, at_ms, extent) if before:
            return _measured(store, before, at_ms, extent)
        case Detected(_, signal) if before and signal.change != "opened":
            return _measured(store, _changed_alert(before, signal), signal.at_ms, signal.extent)
        case Detected(alert_key, signal) if signal.change != "resolved":
            alert = _new_alert(brand, alert_key, signal.kind, signal.at_ms, signal.severity)
            alert = replace(alert, since_ms=signal.extent.since_ms)
            return _measured(store, alert, signal.at_ms, signal.extent)
    return None
