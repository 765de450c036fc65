"""How each brand stands beside the others: in a period, and on the wall's overview."""

import operator
from collections.abc import Iterator
from functools import partial
from typing import cast

from typing_extensions import TypedDict

from goodword.analytics.formulas.image import image_of
from goodword.analytics.history import History
from goodword.analytics.labels import MoverRow, mover_rows
from goodword.analytics.selection import Selection, in_parallel
from goodword.analytics.timeline import Series, series
from goodword.analytics.view import View
from goodword.config import Config
from goodword.domain.scores import Counts, Image
from goodword.domain.times import DAY_MS, HOUR_MS, WEEK_MS, floor_ms, iso
from goodword.store.filters import EARLIEST_MS, LATEST_MS, Period


class CountsRow(TypedDict):
    mentions: int
    negative: int
    neutral: int
    positive: int
    unscored: int


class _Named(TypedDict):
    brand: str


class _BrandRow(_Named, CountsRow):
    image_score: int
    image_low: int
    image_high: int


class ScoreRow(_BrandRow):
    period_score: int
    net_sentiment: float | None
    share_of_voice: float | None
    change: int | None
    moved_by: list[MoverRow]


class LastDay(CountsRow):
    since: str | None
    until: str
    score_change: int | None
    share_of_voice: float | None


class OverviewRow(_BrandRow):
    competitor: bool
    learning: bool
    last_day: LastDay
    trend: Series


def _counts_row(counts: Counts) -> CountsRow:
    return cast(CountsRow, {"mentions": counts.mentions, **counts._asdict()})


def _brand_row(name: str, counts: Counts, image: Image) -> _BrandRow:
    score, low, high = image
    return {"brand": name, **_counts_row(counts), "image_score": score, "image_low": low, "image_high": high}


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None


def score_rows(selection: Selection, with_movers: bool = True) -> Iterator[ScoreRow]:
    """Each brand's figures for the period. If that has no start, the change is that of its last day."""
    period, history, counts = selection.period, History(selection), selection.counts()
    compared = (
        Period(selection.end_ms - DAY_MS, period.until_ms) if period.since_ms == EARLIEST_MS else period
    )
    voices = selection.store.count(period & selection.conditions) if selection.is_comparable else 0
    for each in selection.each_brand():
        first, last = (history.state(each.brand, at_ms) for at_ms in (period.since_ms, period.until_ms))
        own, image, change = counts[each.brand], image_of(*last.faded), history.change(each.brand, compared)
        yield {
            **_brand_row(each.name, own, image),
            "period_score": image_of(*map(operator.sub, last.totals, first.totals)).score,
            "net_sentiment": _share(own.positive - own.negative, own.scored),
            "share_of_voice": _share(own.mentions, voices),
            "change": change,
            "moved_by": each.during(compared).cached(mover_rows, image.score - change, change)
            if change and with_movers
            else [],
        }


def overview_rows(view: View, config: Config) -> list[OverviewRow]:
    """The watched brands in their order, and then any others. Every trend covers the same hours."""
    watched = view.brands.watched(config)
    everyone = Selection(view, tuple(dict.fromkeys([*watched, *view.brands.stored])))
    day, history = everyone.last_days(1), History(everyone)
    totals, recent, states = everyone.counts(), day.counts(), view.store.detector_states.get(everyone.brands)
    voices = sum(own.mentions for own in recent.values())
    end_ms = floor_ms(view.end_ms - 1, HOUR_MS) + HOUR_MS
    week = Period(end_ms - WEEK_MS, end_ms)
    days = dict(
        zip(everyone.brands, in_parallel(partial(history.days, period=week), everyone.brands), strict=True)
    )
    hours = {brand: [hour for each in own for hour in each.hours] for brand, own in days.items()}
    first_ms = min((own[0].start_ms for own in hours.values() if own), default=end_ms)
    steps = range(max(first_ms, week.since_ms), end_ms, HOUR_MS)
    return [
        {
            **_brand_row(view.brands.name(brand), totals[brand], history.image(brand, LATEST_MS)),
            "competitor": brand in watched and watched[brand].competitor,
            "learning": states[brand].learning if brand in states else True,
            "last_day": {
                **_counts_row(recent[brand]),
                "since": iso(day.period.since_ms) if steps else None,
                "until": iso(day.period.until_ms),
                "score_change": history.change(brand, day.period),
                "share_of_voice": _share(recent[brand].mentions, voices),
            },
            "trend": series(steps, Period(steps.start, end_ms), own, history.images(brand, steps)),
        }
        for brand, own in hours.items()
    ]
