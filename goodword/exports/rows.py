"""The rows of each export, in an order that depends only on what is stored."""

from collections.abc import Callable, Iterable

from goodword.analytics import results as views
from goodword.analytics.brands import brand_rows
from goodword.analytics.corrections import correction_rows
from goodword.analytics.mentions import selected_mentions
from goodword.analytics.opinions import aspect_rows, label_rows
from goodword.analytics.people import advocate_rows, detractor_rows, stance_rows
from goodword.analytics.selection import Selection
from goodword.domain.alerts import Alert
from goodword.domain.sources import DeadLetter
from goodword.store.base import Store


def _alerts(store: Store, selection: Selection) -> Iterable[views.Row]:
    """Those that were open at some time in the period."""
    since_ms, until_ms = selection.since_ms, selection.until_ms
    alerts = (
        alert
        for alert in store.scan(Alert, selection.brands)
        if (since_ms is None or alert.was_open_since(since_ms))
        and (until_ms is None or alert.time_ms < until_ms)
    )
    return views.alert_rows(store, alerts)


def _dead_letters(store: Store, _: Selection) -> Iterable[views.Row]:
    letters = map(views.dead_letter_row, store.scan(DeadLetter))
    return sorted(letters, key=lambda row: (row["source"], row["position"], row["raw"]))


_EXPORTS: dict[str, Callable[[Store, Selection], Iterable[views.Row]]] = {
    "mentions": lambda store, selection: map(views.mention_row, selected_mentions(store, selection)),
    "brands": brand_rows,
    "advocates": advocate_rows,
    "detractors": detractor_rows,
    "stances": stance_rows,
    "labels": label_rows,
    "aspects": aspect_rows,
    "alerts": _alerts,
    "corrections": correction_rows,
    "dead-letters": _dead_letters,
}


def export_rows(store: Store, what: str, selection: Selection | None = None) -> Iterable[views.Row]:
    return _EXPORTS[what](store, selection or Selection())
