"""A brand's score and volume, step by step, against what the detectors expected."""

import math
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from goodword.analytics.formulas.image import DEVIATIONS_FOR_95_PERCENT, Image
from goodword.analytics.formulas.sheets import LABELS
from goodword.analytics.formulas.table import Array
from goodword.analytics.formulas.weeks import WEEK_MS
from goodword.analytics.results import Row, incident_row
from goodword.analytics.rollups.history import Excerpt
from goodword.analytics.rollups.pages import read_tables
from goodword.analytics.rollups.view import Period, View
from goodword.domain.alerts import Alert, Expected, Forecast, forecast_key
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, floor_ms, iso

MAX_STEPS = 2000
_USUAL_STEPS = 200
_USUAL_MINUTES = (5, 15, 60, 180, 360, 1440)
_MAX_INCIDENTS = 200


class TooManyStepsError(Exception):
    pass


def _steps(since_ms: int, until_ms: int, minutes: int | None) -> range:
    length_ms = until_ms - since_ms
    fitting = (each * MINUTE_MS for each in _USUAL_MINUTES if length_ms <= _USUAL_STEPS * each * MINUTE_MS)
    step_ms = (
        minutes * MINUTE_MS if minutes else next(fitting, -(-length_ms // (_USUAL_STEPS * WEEK_MS)) * WEEK_MS)
    )
    # From the period's own first hour, so that the steps add up to its totals.
    steps = range(floor_ms(since_ms, min(step_ms, HOUR_MS)), until_ms, step_ms)
    if len(steps) > MAX_STEPS:
        raise TooManyStepsError(f"that is over {MAX_STEPS:,} steps: ask for more minutes or a shorter period")
    return steps


def images_at(excerpt: Excerpt, steps: range) -> list[Image | None]:
    """At the end of each step. A silent one keeps the image before it. None before the first mention."""
    history = excerpt.history
    starts_ms = [hour.start_ms for hour, _ in history]
    earlier = excerpt.weeks[0].before if excerpt.weeks else None
    images = [
        earlier.image if earlier and earlier.totals.hour.mentions else None,
        *(image for _, image in history),
    ]
    return [images[bisect_left(starts_ms, min(start_ms + steps.step, steps.stop))] for start_ms in steps]


def image_columns(images: list[Image | None]) -> Row:
    return {
        name: [image and image[place] for image in images]
        for place, name in enumerate(("scores", "low", "high"))
    }


def _count_columns(counts: Array) -> Row:
    by_label: Row = {label: counts[:, place].tolist() for place, label in enumerate(LABELS) if label}
    return {"mentions": counts.sum(axis=1).tolist(), **by_label}


def hourly_counts(excerpt: Excerpt, steps: range) -> Row:
    """For steps of whole hours."""
    counts = np.zeros((len(steps), len(LABELS)), int)
    every_hour = (each.hour for week in excerpt.weeks for each in week.hours)
    if hours := [hour for hour in every_hour if steps.start <= hour.start_ms < steps.stop]:
        places = [(hour.start_ms - steps.start) // steps.step for hour in hours]
        np.add.at(
            counts, places, [(hour.negative, hour.neutral, hour.positive, hour.unscored) for hour in hours]
        )
    return _count_columns(counts)


def _fine_counts(view: View, brand: str, steps: range) -> Row:
    counts = np.zeros((len(steps), len(LABELS)), int)
    (table,) = read_tables(view.store, [view.ledger(brand)], "labels", steps.start, steps.stop)
    np.add.at(counts, ((table.rows["time_ms"] - steps.start) // steps.step, table.rows["label"]), 1)
    return _count_columns(counts)


def _band(parts: list[tuple[float, float]]) -> Iterator[float]:
    """The forecast and bounds of a sum of counts, each of which has the variance of its logarithm."""
    mean = sum(count for count, _ in parts)
    # Hours err together, so their deviations add. On the scale of square roots, chance adds a quarter.
    deviation = sum(count * math.sqrt(variance) for count, variance in parts) / (mean or 1)
    margin = DEVIATIONS_FOR_95_PERCENT * math.sqrt(1 + mean * deviation**2) / 2
    root = math.sqrt(mean)
    return (round(each, 1) for each in (mean, max(root - margin, 0) ** 2, (root + margin) ** 2))


def _expected(view: View, brand: str, steps: range) -> Row:
    weeks_ms = view.ledger(brand).weeks_over(steps.start, steps.stop)
    # The detectors go on for half a day after the last post.
    days_ms = {
        day_ms for week_ms in weeks_ms for day_ms in range(week_ms, week_ms + WEEK_MS + DAY_MS, DAY_MS)
    }
    keys = [forecast_key(brand, day_ms) for day_ms in days_ms if steps.start - DAY_MS < day_ms < steps.stop]
    by_step: list[list[Expected]] = [[] for _ in steps]
    for forecast in view.store.get(Forecast, keys).values():
        for hour_ms, expected in forecast.hours.items():
            for start_ms in range(max(hour_ms, steps.start), min(hour_ms + HOUR_MS, steps.stop), steps.step):
                by_step[(start_ms - steps.start) // steps.step].append(expected)
    share = min(steps.step / HOUR_MS, 1)
    columns: Row = {f"{name}{end}": [] for name in ("mentions", "negative") for end in ("", "_low", "_high")}
    for start_ms, own in zip(steps, by_step, strict=True):
        is_whole = len(own) >= min(steps.step, steps.stop - start_ms) / HOUR_MS
        values = (
            *_band([(share * each.mentions, each.variance) for each in own]),
            *_band([(share * each.negative, each.negative_variance) for each in own]),
        )
        for column, value in zip(columns.values(), values, strict=True):
            column.append(value if is_whole else None)
    return columns


def timeline(view: View, brand: str, period: Period, minutes: int | None) -> Row:
    pages = view.ledger(brand).pages
    until_ms = view.end_ms if period.until_ms is None else period.until_ms
    since_ms = (pages[0].first_ms if pages else until_ms) if period.since_ms is None else period.since_ms
    steps = _steps(since_ms, until_ms, minutes) if pages and since_ms < until_ms else range(0, 0, HOUR_MS)
    excerpt = view.excerpts([brand], (steps.start, steps.stop))[brand]
    alerts = view.store.latest(Alert, _MAX_INCIDENTS, [brand], until_ms)
    return {
        "brand": brand,
        "start": iso(steps.start) if steps else None,
        "minutes": steps.step // MINUTE_MS,
        **(_fine_counts(view, brand, steps) if steps.step < HOUR_MS else hourly_counts(excerpt, steps)),
        **image_columns(images_at(excerpt, steps)),
        "expected": _expected(view, brand, steps),
        "incidents": [incident_row(alert) for alert in reversed(alerts) if alert.was_open_since(since_ms)],
    }


def incident_period(view: View, alert: Alert) -> Period:
    """With half its length again on each side, and at least an hour."""
    newest_ms = floor_ms(view.newest_ms, MINUTE_MS) + MINUTE_MS
    last_ms = alert.updated_ms if alert.state == "resolved" else max(alert.updated_ms, newest_ms)
    margin_ms = max((last_ms - alert.since_ms) // 2, HOUR_MS)
    return Period(alert.since_ms - margin_ms, min(last_ms + margin_ms, max(newest_ms, last_ms + 1)))
