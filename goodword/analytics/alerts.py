"""Incidents as users get them."""

from collections.abc import Collection, Iterator

from typing_extensions import TypedDict

from goodword.analytics.mentions import MentionRow, mention_row
from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.domain.alerts import Alert, Kind, Severity, State
from goodword.domain.mentions import Mention
from goodword.domain.times import iso


class IncidentRow(TypedDict):
    id: str
    brand: str
    kind: Kind
    state: State
    severity: Severity
    opened_at: str
    since: str
    escalated_at: str | None
    resolved_at: str | None


class AlertRow(IncidentRow):
    until: str | None
    observed: int
    expected: float
    authors: int
    phrases: list[str]
    aspects: list[str]
    reason: str | None
    score_before: int | None
    score_after: int | None
    posts: list[MentionRow]
    acknowledged: bool
    muted: bool


def incident_row(view: View, alert: Alert) -> IncidentRow:
    return {
        "id": alert.key,
        "brand": view.brands.name(alert.brand),
        "kind": alert.kind,
        "state": alert.state,
        "severity": alert.severity,
        "opened_at": iso(alert.time_ms),
        "since": iso(alert.since_ms),
        "escalated_at": None if alert.escalated_ms is None else iso(alert.escalated_ms),
        "resolved_at": None if alert.unresolved else iso(alert.updated_ms),
    }


def alert_rows(view: View, alerts: Collection[Alert]) -> Iterator[AlertRow]:
    handlings = view.store.handlings.get([alert.key for alert in alerts])
    examples = view.store.get(Mention, {key for alert in alerts for key in alert.explanation.examples})
    quoted = {key: mention_row(view.brands, each) for key, each in examples.items() if not each.excluded}
    for alert in alerts:
        handling, why = handlings.get(alert.key), alert.explanation
        yield {
            **incident_row(view, alert),
            "until": None if alert.until_ms is None else iso(alert.until_ms),
            "observed": alert.observed,
            "expected": alert.expected,
            "authors": why.authors,
            "phrases": list(why.phrases),
            "aspects": list(why.aspects),
            "reason": why.reason,
            "score_before": why.score_before,
            "score_after": why.score_after,
            "posts": [quoted[key] for key in why.examples if key in quoted],
            "acknowledged": bool(handling and handling.acknowledged),
            "muted": bool(handling and handling.muted),
        }


def period_alert_rows(selection: Selection) -> Iterator[AlertRow]:
    """The alerts that were open at some time in the period, oldest first."""
    alerts, period = selection.store.alerts, selection.period
    found = alerts.all() if selection.chosen is None else alerts.of(selection.chosen)
    during = [
        each for each in found if each.was_open_since(period.since_ms) and each.time_ms < period.until_ms
    ]
    return alert_rows(selection.view, during)
