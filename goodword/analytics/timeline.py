"""A brand's score and volume, step by step, against what the detectors expected."""

import math
from collections.abc import Iterable, Iterator
from typing import cast

from typing_extensions import TypedDict

from goodword.analytics.alerts import IncidentRow, incident_row
from goodword.analytics.formulas.image import DEVIATIONS_FOR_95_PERCENT
from goodword.analytics.history import History, counted
from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.domain.alerts import Alert, Expected
from goodword.domain.scores import Counts, Hour, Image
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, WEEK_MS, floor_ms, iso
from goodword.store.filters import EARLIEST_MS, Is, Period

MAX_STEPS = 2000
_USUAL_STEPS = 200
_USUAL_MINUTES = (5, 15, 60, 180, 360, 1440)
_MAX_INCIDENTS = 200


class Series(TypedDict):
    """Lists with a value a step. The first and last steps count only what is from `since` to `until`."""

    start: str | None
    since: str | None
    until: str | None
    mentions: list[int]
    negative: list[int]
    neutral: list[int]
    positive: list[int]
    unscored: list[int]
    scores: list[int | None]
    low: list[int | None]
    high: list[int | None]


class ExpectedSeries(TypedDict):
    mentions: list[float | None]
    mentions_low: list[float | None]
    mentions_high: list[float | None]
    negative: list[float | None]
    negative_low: list[float | None]
    negative_high: list[float | None]


class Timeline(Series):
    brand: str
    minutes: int
    expected: ExpectedSeries
    incidents: list[IncidentRow]


class TooManyStepsError(Exception):
    pass


def _steps(since_ms: int, until_ms: int, minutes: int | None) -> range:
    length_ms = until_ms - since_ms
    fitting = (each * MINUTE_MS for each in _USUAL_MINUTES if length_ms <= _USUAL_STEPS * each * MINUTE_MS)
    step_ms = (
        minutes * MINUTE_MS if minutes else next(fitting, -(-length_ms // (_USUAL_STEPS * WEEK_MS)) * WEEK_MS)
    )
    steps = range(floor_ms(since_ms, min(step_ms, HOUR_MS)), until_ms, step_ms)
    if len(steps) > MAX_STEPS:
        raise TooManyStepsError(f"that is over {MAX_STEPS:,} steps: ask for more minutes or a shorter period")
    return steps


def series(steps: range, period: Period, hours: Iterable[Hour], images: list[Image | None]) -> Series:
    counts = [[0] * len(steps) for _ in Counts._fields]
    for start_ms, own, *_ in hours:
        if steps.start <= start_ms < steps.stop:
            for column, posts in zip(counts, own, strict=True):
                column[(start_ms - steps.start) // steps.step] += posts
    negative, neutral, positive, unscored = counts
    scores, low, high = ([image and image[place] for image in images] for place in range(3))
    start, since, until = (
        iso(each) if steps else None for each in (steps.start, period.since_ms, steps.stop)
    )
    return Series(
        start=start, since=since, until=until, mentions=list(map(sum, zip(*counts, strict=True))),
        negative=negative, neutral=neutral, positive=positive, unscored=unscored,
        scores=scores, low=low, high=high,
    )  # fmt: skip


def _band(parts: list[tuple[float, float]]) -> Iterator[float]:
    """The forecast and bounds of a sum of counts, each of which has the variance of its logarithm."""
    mean = sum(count for count, _ in parts)
    # Hours err together, so their deviations add. On the scale of square roots, chance adds a quarter.
    deviation = sum(count * math.sqrt(variance) for count, variance in parts) / (mean or 1)
    margin = DEVIATIONS_FOR_95_PERCENT * math.sqrt(1 + mean * deviation**2) / 2
    root = math.sqrt(mean)
    return (round(each, 1) for each in (mean, max(root - margin, 0) ** 2, (root + margin) ** 2))


def _expected(selection: Selection, steps: range) -> ExpectedSeries:
    days = Period(steps.start - DAY_MS + 1, steps.stop)
    # The detectors forecast all of a brand's posts.
    forecasts = () if selection.is_filtered else selection.store.forecasts.of(selection.brands, days)
    by_step: list[list[Expected]] = [[] for _ in steps]
    for forecast in forecasts:
        for hour_ms, expected in forecast.hours.items():
            for start_ms in range(max(hour_ms, steps.start), min(hour_ms + HOUR_MS, steps.stop), steps.step):
                by_step[(start_ms - steps.start) // steps.step].append(expected)
    share = min(steps.step / HOUR_MS, 1)
    columns: dict[str, list[float | None]] = {name: [] for name in ExpectedSeries.__annotations__}
    for start_ms, own in zip(steps, by_step, strict=True):
        is_whole = len(own) >= min(steps.step, steps.stop - start_ms) / HOUR_MS
        values = (
            *_band([(share * each.mentions, each.variance) for each in own]),
            *_band([(share * each.negative, each.negative_variance) for each in own]),
        )
        for column, value in zip(columns.values(), values, strict=True):
            column.append(value if is_whole else None)
    return cast(ExpectedSeries, columns)


def timeline(selection: Selection, minutes: int | None = None) -> Timeline:
    """One brand's figures, step by step. With no start, it begins with the step of the first mention."""
    store, since_ms, until_ms = selection.store, selection.period.since_ms, selection.end_ms
    first = next(store.mentions(Is("brand", selection.brand), limit=1), None)
    from_ms = first.time_ms if first and since_ms == EARLIEST_MS else since_ms
    steps = _steps(from_ms, until_ms, minutes) if first and from_ms < until_ms else range(0, 0, HOUR_MS)
    period = Period(max(since_ms, steps.start), until_ms)
    hours = counted(selection.during(period), min(steps.step, HOUR_MS))
    alerts = store.alerts.latest(_MAX_INCIDENTS, selection.brand, Period(until_ms=until_ms))
    return {
        "brand": selection.name,
        "minutes": steps.step // MINUTE_MS,
        **series(steps, period, hours, History(selection).images(selection.brand, steps)),
        "expected": _expected(selection, steps),
        "incidents": [
            incident_row(selection.view, each) for each in reversed(alerts) if each.was_open_since(from_ms)
        ],
    }


def incident_timeline(view: View, alert: Alert) -> Timeline:
    """An incident's brand, with half the incident's length again on each side, and at least an hour."""
    newest_ms = floor_ms(view.newest_ms, MINUTE_MS) + MINUTE_MS
    last_ms = alert.updated_ms if alert.state == "resolved" else max(alert.updated_ms, newest_ms)
    margin_ms = max((last_ms - alert.since_ms) // 2, HOUR_MS)
    period = Period(alert.since_ms - margin_ms, min(last_ms + margin_ms, max(newest_ms, last_ms + 1)))
    return timeline(Selection(view, (alert.brand,), period))
