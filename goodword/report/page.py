"""One self-contained HTML page about a brand and a period."""

from datetime import datetime
from itertools import islice

from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec.structs import replace

from goodword.answers.brands import brand_rows
from goodword.answers.mentions import selected_mentions
from goodword.answers.opinions import aspect_rows, label_rows
from goodword.answers.people import advocate_rows, stance_rows
from goodword.answers.selection import Selection
from goodword.errors import GoodwordError
from goodword.exports import export_rows
from goodword.report import charts
from goodword.scores.history import image_history
from goodword.store.base import Store
from goodword.times import DAY_MS, HOUR_MS, floor_ms, to_ms
from goodword.views import Row, quote_row

_LABELS, _QUOTED_LABELS, _PEOPLE, _RIVALS, _ALERTS = 10, 4, 5, 5, 10
# An aspect's share of fewer posts is noise.
_LEAST_POSTS = 5


def _aspect_table(store: Store, period: Selection, brands: list[str]) -> dict[str, list[Row | None]]:
    """For each category of the first brand, a row for each brand."""
    own = [
        {
            row["aspect"]: row
            for row in aspect_rows(store, period.only(brand))
            if row["kind"] == "category" and row["posts"] >= _LEAST_POSTS
        }
        for brand in brands
    ]
    return {aspect: [rows.get(aspect) for rows in own] for aspect in own[0] if aspect != "other"}


def _quotes(store: Store, period: Selection, labels: list[Row]) -> list[tuple[Row, Row]]:
    quotes: dict[str, tuple[Row, Row]] = {}
    for label in labels[:_QUOTED_LABELS]:
        alike = replace(period, says=label["label"], label=label["sentiment"])
        unquoted = (m for m in selected_mentions(store, alike, "newest") if m.key not in quotes)
        if found := next(unquoted, None):
            quotes[found.key] = label, quote_row(found)
    return list(quotes.values())


def report_page(store: Store, brand: str, selection: Selection) -> str:
    since_ms, until_ms = (
        floor_ms(time_ms, HOUR_MS) for time_ms in (selection.since_ms or 0, selection.end_ms(store))
    )
    everyone = Selection(since_ms=since_ms, until_ms=until_ms)
    period, rows = everyone.only(brand), list(brand_rows(store, everyone))
    ours = next(row for row in rows if row["brand"] == brand)
    first, last = (
        charts.moment(since_ms, bool(since_ms % DAY_MS)),
        charts.moment(until_ms - 1, bool(until_ms % DAY_MS)),
    )
    if not ours["mentions"]:
        raise GoodwordError(f"no mention of {brand} is stored from {first} to {last}: pass --since or --days")
    rivals = sorted(
        (row for row in rows if row is not ours and row["mentions"]), key=lambda row: -row["mentions"]
    )
    compared = [ours, *rivals[:_RIVALS]]
    labels = list(islice((row for row in label_rows(store, period) if row["authors"] > 1), _LABELS))
    # Advocacy builds up over all time, and not in the period alone.
    so_far = replace(period, since_ms=None)

    pages = Environment(
        loader=PackageLoader("goodword.report", "."), autoescape=True, undefined=StrictUndefined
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
        charts=charts.charts(image_history(store, brand, until_ms), since_ms, until_ms),
        width=charts.WIDTH,
        height=charts.HEIGHT,
        labels=labels,
        quotes=_quotes(store, period, labels),
        compared=compared,
        aspects=_aspect_table(store, period, [row["brand"] for row in compared]),
        people={
            standing: list(advocate_rows(store, replace(so_far, standing=standing), _PEOPLE))
            for standing in ("advocate", "turning", "detractor")
        },
        stances=[row for row in stance_rows(store, period) if row["replies"]],
        alerts=[row for row in export_rows(store, "alerts", period) if row["kind"] != "volume_surge"][
            -_ALERTS:
        ],
    )
