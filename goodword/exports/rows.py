"""The rows of each export, in an order that depends only on what is stored."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from goodword.analytics.alerts import period_alert_rows
from goodword.analytics.brands import score_rows
from goodword.analytics.labels import label_rows
from goodword.analytics.mentions import DeadLetterRow, correction_rows, dead_letter_row, mention_rows
from goodword.analytics.opinions import aspect_rows
from goodword.analytics.people import advocate_rows, stances_rows
from goodword.analytics.selection import Selection


def _dead_letters(selection: Selection) -> list[DeadLetterRow]:
    letters = map(dead_letter_row, selection.store.dead_letters.all())
    return sorted(letters, key=lambda row: (row["source"], row["position"], row["raw"]))


EXPORTS: dict[str, Callable[[Selection], Iterable[Mapping[str, object]]]] = {
    "mentions": lambda selection: mention_rows(
        selection.view.brands, selection.store.mentions(selection.filter)
    ),
    "brands": score_rows,
    "advocates": advocate_rows,
    "detractors": partial(advocate_rows, standing="detractor"),
    "stances": stances_rows,
    "labels": label_rows,
    "aspects": aspect_rows,
    "alerts": period_alert_rows,
    "corrections": correction_rows,
    "dead-letters": _dead_letters,
}
