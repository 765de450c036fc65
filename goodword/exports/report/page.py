"""One self-contained HTML page about a brand and a period."""

from datetime import datetime
from itertools import islice
from xml.sax.saxutils import unescape

from jinja2 import Environment, PackageLoader, StrictUndefined

from goodword.analytics.alerts import period_alert_rows
from goodword.analytics.brands import score_rows
from goodword.analytics.cache import Cache
from goodword.analytics.criteria import narrowed
from goodword.analytics.history import History
from goodword.analytics.labels import LabelRow, label_rows
from goodword.analytics.mentions import QuoteRow, quote_row
from goodword.analytics.opinions import AspectRow, aspect_rows
from goodword.analytics.people import ranked_rows, stances_rows
from goodword.analytics.selection import Selection
from goodword.analytics.timeline import timeline
from goodword.analytics.view import View
from goodword.domain.errors import GoodwordError
from goodword.domain.scores import Standing
from goodword.domain.times import DAY_MS, to_ms
from goodword.exports.report import charts
from goodword.store.filters import Period

_LABELS, _QUOTED_LABELS, _PEOPLE, _RIVALS, _ALERTS = 10, 4, 5, 5, 10
# Enough to leave out those of one author.
_LABELS_READ = 50
# An aspect's share of fewer posts is noise.
_MIN_POSTS = 5


def _aspect_table(compared: Selection, names: list[str]) -> dict[str, list[AspectRow | None]]:
    """For each category of the first brand, a row for each brand."""
    rows = {
        (row["brand"], row["aspect"]): row
        for row in aspect_rows(compared, "category")
        if row["posts"] >= _MIN_POSTS
    }
    return {
        aspect: [rows.get((name, aspect)) for name in names]
        for brand, aspect in rows
        if brand == names[0] and aspect != "other"
    }


def _quotes(selection: Selection, labels: list[LabelRow]) -> list[QuoteRow]:
    quotes: dict[str, QuoteRow] = {}
    for label in labels[:_QUOTED_LABELS]:
        alike = narrowed(
            selection, {"says": label["label"], "polarity": label["sentiment"], "label": label["sentiment"]}
        )
        found = selection.store.mentions(alike.filter, "newest", _QUOTED_LABELS)
        if unquoted := next((mention for mention in found if mention.key not in quotes), None):
            quote = quotes[unquoted.key] = quote_row(unquoted.post)
            # Exports from X have `&amp;` where the author typed `&`.
            if unquoted.post.network == "x":
                quote["text"] = unescape(quote["text"])
    return list(quotes.values())


def report_page(selection: Selection) -> str:
    """Write the page about a selection's one brand. Its period must have a start."""
    since_ms, until_ms = selection.period.since_ms, selection.end_ms
    # The cache spares each section the work of the others.
    view = View(selection.store, Cache())
    selection = Selection(view, selection.brands, Period(since_ms, until_ms))
    (ours,) = score_rows(selection)
    first, last = (
        charts.moment(since_ms, bool(since_ms % DAY_MS)),
        charts.moment(until_ms - 1, bool(until_ms % DAY_MS)),
    )
    if not ours["mentions"]:
        raise GoodwordError(
            f"no mention of {selection.name} is stored from {first} to {last}: pass --since or --days"
        )
    counts = Selection(view, period=selection.period).counts()
    rivals = sorted(counts.keys() - {selection.brand}, key=lambda brand: (-counts[brand].mentions, brand))
    brands = Selection(view, (selection.brand, *rivals[:_RIVALS]), selection.period)
    compared = list(score_rows(brands, with_movers=False))
    labels = list(islice((row for row in label_rows(selection, _LABELS_READ) if row["authors"] > 1), _LABELS))
    standings: tuple[Standing, ...] = ("advocate", "turning", "detractor")
    before = None if ours["change"] is None else History(selection).image(selection.brand, since_ms)

    pages = Environment(
        loader=PackageLoader("goodword.exports.report", "."), autoescape=True, undefined=StrictUndefined
    )
    pages.filters |= {
        "number": "{:,}".format,
        "posts": lambda count: f"{count:,} post{'s' * (count != 1)}",
        "percent": lambda share: "–" if share is None else f"{share:.0%}",
        "when": lambda time: charts.moment(to_ms(datetime.fromisoformat(time)), with_time=True),
    }
    return pages.get_template("report.html").render(
        brand=ours,
        first=first,
        last=last,
        scored=ours["mentions"] - ours["unscored"],
        charts=charts.charts(timeline(selection, charts.step_minutes(until_ms - since_ms)), before),
        width=charts.WIDTH,
        height=charts.HEIGHT,
        labels=labels,
        quotes=_quotes(selection, labels),
        compared=compared,
        aspects=_aspect_table(brands, [row["brand"] for row in compared]),
        people=dict(zip(standings, map(list, ranked_rows(selection, standings, _PEOPLE)), strict=True)),
        stances=[row for row in stances_rows(selection) if row["replies"]],
        alerts=[row for row in period_alert_rows(selection) if row["kind"] != "volume_surge"][-_ALERTS:],
    )
