"""One self-contained HTML page about a brand and a period."""

from datetime import datetime
from itertools import islice

from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec.structs import replace

from goodword.analytics.brands import brand_rows
from goodword.analytics.formulas.clusters import CognitiveLabel
from goodword.analytics.formulas.history import image_history
from goodword.analytics.mentions import saying
from goodword.analytics.opinions import aspect_rows, brand_labels
from goodword.analytics.people import leading_rows, stance_rows
from goodword.analytics.results import Row, quote_row
from goodword.analytics.selection import Selection
from goodword.domain.errors import GoodwordError
from goodword.domain.times import DAY_MS, HOUR_MS, floor_ms, to_ms
from goodword.exports.report import charts
from goodword.exports.rows import export_rows
from goodword.store.base import Store
from goodword.store.terms import sense_tag

_LABELS, _QUOTED_LABELS, _PEOPLE, _RIVALS, _ALERTS = 10, 4, 5, 5, 10
# An aspect's share of fewer posts is noise.
_MIN_POSTS = 5


def _aspect_table(store: Store, period: Selection, brands: list[str]) -> dict[str, list[Row | None]]:
    """For each category of the first brand, a row for each brand."""
    own = [
        {
            row["aspect"]: row
            for row in aspect_rows(store, period.only(brand))
            if row["kind"] == "category" and row["posts"] >= _MIN_POSTS
        }
        for brand in brands
    ]
    return {aspect: [rows.get(aspect) for rows in own] for aspect in own[0] if aspect != "other"}


def _quotes(
    store: Store, brand: str, period: Selection, labels: list[CognitiveLabel]
) -> list[tuple[CognitiveLabel, Row]]:
    quotes: dict[str, tuple[CognitiveLabel, Row]] = {}
    for label in labels[:_QUOTED_LABELS]:
        alike = replace(replace(period, label=label.polarity).query("newest"), limit=_QUOTED_LABELS)
        found = store.mentions(saying(alike, (sense_tag(brand, sense) for sense in label.senses)))
        if unquoted := next((mention for mention in found if mention.key not in quotes), None):
            quotes[unquoted.key] = label, quote_row(unquoted.post)
    return list(quotes.values())


def report_page(store: Store, brand: str, selection: Selection) -> str:
    since_ms, until_ms = (
        floor_ms(time_ms, HOUR_MS) for time_ms in (selection.since_ms or 0, selection.end_ms(store))
    )
    everyone = Selection(since_ms=since_ms, until_ms=until_ms)
    period, rows = everyone.only(brand), brand_rows(store, everyone, with_movers=False)
    (ours,) = brand_rows(store, period)
    first, last = (
        charts.moment(since_ms, bool(since_ms % DAY_MS)),
        charts.moment(until_ms - 1, bool(until_ms % DAY_MS)),
    )
    if not ours["mentions"]:
        raise GoodwordError(f"no mention of {brand} is stored from {first} to {last}: pass --since or --days")
    rivals = sorted(
        (row for row in rows if row["brand"] != brand and row["mentions"]), key=lambda row: -row["mentions"]
    )
    compared = [ours, *rivals[:_RIVALS]]
    labels = list(islice((label for label in brand_labels(store, period) if label.authors > 1), _LABELS))
    # Advocacy builds up over all time, and not in the period alone.
    so_far = replace(period, since_ms=None)

    pages = Environment(
        loader=PackageLoader("goodword.exports.report", "."), autoescape=True, undefined=StrictUndefined
    )
    pages.filters |= {
        "number": "{:,}".format,
        "percent": lambda share: "–" if share is None else f"{share:.0%}",
        "when": lambda time: charts.moment(to_ms(datetime.fromisoformat(time)), with_time=True),
    }
    return pages.get_template("report.html").render(
        brand=ours,
        first=first,
        last=last,
        charts=charts.charts(
            [each for each in image_history(store, brand) if each[0].start_ms < until_ms], since_ms, until_ms
        ),
        width=charts.WIDTH,
        height=charts.HEIGHT,
        labels=labels,
        quotes=_quotes(store, brand, period, labels),
        compared=compared,
        aspects=_aspect_table(store, period, [row["brand"] for row in compared]),
        people=leading_rows(store, so_far, ("advocate", "turning", "detractor"), _PEOPLE),
        stances=[row for row in stance_rows(store, period) if row["replies"]],
        alerts=[row for row in export_rows(store, "alerts", period) if row["kind"] != "volume_surge"][
            -_ALERTS:
        ],
    )
