"""The rows of `brands`: each one's image, beside the others."""

from collections.abc import Iterator, Sequence

from goodword.analytics.formulas.clusters import CognitiveLabel
from goodword.analytics.formulas.history import weighed_hours
from goodword.analytics.formulas.image import COUNTS, Hour, Image, image_of
from goodword.analytics.formulas.table import table_of_newest
from goodword.analytics.formulas.weeks import Hours, Moment, weeks_of
from goodword.analytics.formulas.weights import MAX_MOVERS, MAX_MOVING_MENTIONS, movers
from goodword.analytics.results import Row
from goodword.analytics.rollups.history import Excerpt
from goodword.analytics.rollups.questions import MOVERS
from goodword.analytics.rollups.view import View
from goodword.analytics.selection import Selection
from goodword.store.base import MentionQuery, Store


def brand_row(brand: str, counts: Hour, image: Image) -> Row:
    totals = {name: getattr(counts, name) for name in COUNTS}
    return {
        "brand": brand,
        **totals,
        "image_score": image.score,
        "image_low": image.low,
        "image_high": image.high,
    }


def _scored_row(
    brand: str, history: Excerpt, hours: Hours, voices: int, moved_by: Sequence[tuple[CognitiveLabel, float]]
) -> Row:
    counts, *weights = hours.totals(history.moment)
    return brand_row(brand, counts, history.moment(hours.until_ms).image) | {
        "period_score": image_of(*weights).score,
        "net_sentiment": round((counts.positive - counts.negative) / counts.scored, 3)
        if counts.scored
        else None,
        "share_of_voice": round(counts.mentions / voices, 3) if voices else None,
        "change": hours.change(history.moment)[1],
        "moved_by": [
            {
                "label": label.name,
                "points": round(points, 1),
                "posts": label.posts,
                "examples": label.examples,
            }
            for label, points in moved_by
        ],
    }


def whole_history(store: Store, brand: str) -> Excerpt:
    return Excerpt(list(weeks_of(brand, Moment(), weighed_hours(store, brand))))


def brand_rows(store: Store, selection: Selection, with_movers: bool = True) -> Iterator[Row]:
    """The period is taken in whole hours. With no start, the change is that of its last day."""
    hours = Hours.of(*selection.times, selection.end_ms(store))
    voices = store.count(MentionQuery(since_ms=hours.since_ms, until_ms=hours.until_ms))
    for brand in selection.brands_in(store):
        history = whole_history(store, brand)
        net_before, change = hours.change(history.moment)
        recent = MentionQuery(
            brand=brand,
            since_ms=hours.compared_ms,
            until_ms=hours.until_ms,
            order="newest",
            limit=MAX_MOVING_MENTIONS,
        )
        moved_by = []
        if change and with_movers:
            moved_by = movers(table_of_newest(store.mentions(recent), "labels"), net_before, change)
        yield _scored_row(brand, history, hours, voices, moved_by)


def rolled_brand_rows(view: View, selection: Selection) -> list[Row]:
    hours, brands = view.hours(selection.times), selection.brands_of(view)
    histories = view.excerpts_for({*brands, *view.ledgers}, hours)
    voices = sum(hours.totals(history.moment).hour.mentions for history in histories.values())
    moved_by = view.ask(MOVERS, brands, selection.times, MAX_MOVERS)
    return [_scored_row(brand, histories[brand], hours, voices, moved_by[brand]) for brand in brands]
