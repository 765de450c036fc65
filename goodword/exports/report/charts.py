"""The geometry of the report's charts. Pure."""

from datetime import UTC, datetime
from typing import NamedTuple

from goodword.analytics.formulas.image import NEUTRAL_SCORE
from goodword.analytics.timeline import Timeline
from goodword.domain.scores import Counts, Image
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, to_ms

WIDTH, HEIGHT = 720, 160
_MAX_COLUMNS = 60
_STEPS_MS = (*(hours * HOUR_MS for hours in (1, 3, 6, 12)), *(days * DAY_MS for days in (1, 2, 7, 14, 30)))
_DATE_TICKS = 7
_CHARACTER_WIDTH = 6


class Bar(NamedTuple):
    label: str
    x: float
    y: float
    width: float
    height: float


class Charts(NamedTuple):
    line: str
    band: str
    # Each with its place along the axis.
    score_ticks: list[tuple[float, int]]
    date_ticks: list[tuple[float, str]]
    bars: list[Bar]
    most_posts: int
    step: str
    is_cut: bool


def moment(time_ms: int, with_time: bool = False) -> str:
    at = datetime.fromtimestamp(time_ms / SECOND_MS, UTC)
    return f"{at.day} {at:%b %Y}" + (f", {at:%H:%M}" if with_time else "")


def _points(points: list[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _bars(steps: Timeline) -> tuple[list[Bar], int]:
    most, width, bars = max(steps["mentions"]), WIDTH / len(steps["mentions"]), []
    columns = zip(steps["negative"], steps["neutral"], steps["positive"], steps["unscored"], strict=True)
    for number, column in enumerate(columns):
        top = float(HEIGHT)
        for label, posts in zip(Counts._fields, column, strict=True):
            if posts:
                top -= (height := HEIGHT * posts / most)
                bars.append(Bar(label, (number + 0.1) * width, top, 0.8 * width, height))
    return bars, most


def _round_step_ms(least_ms: float) -> int:
    return next((step for step in _STEPS_MS if step >= least_ms), int(least_ms // DAY_MS + 1) * DAY_MS)


def step_minutes(length_ms: int) -> int:
    return _round_step_ms(length_ms / _MAX_COLUMNS) // MINUTE_MS


def _date_ticks(start_ms: int, length_ms: int) -> list[tuple[float, str]]:
    """Place ticks at round times, so that a date stands at its own midnight."""
    apart_ms = _round_step_ms(length_ms / _DATE_TICKS)
    offsets = range(-start_ms % min(apart_ms, DAY_MS), length_ms, apart_ms)
    ticks = ((WIDTH * each / length_ms, moment(start_ms + each, apart_ms < DAY_MS)) for each in offsets)
    return [(x, text) for x, text in ticks if x + _CHARACTER_WIDTH * len(text) <= WIDTH]


def charts(steps: Timeline, before: Image | None) -> Charts:
    """Lay out a timeline that has some mentions. `before` is the image at its start, if there was one."""
    start_ms, since_ms, until_ms = (
        to_ms(datetime.fromisoformat(each or "")) for each in (steps["start"], steps["since"], steps["until"])
    )
    step_ms, count = steps["minutes"] * MINUTE_MS, len(steps["mentions"])
    images = [(0.0, before)] if before else []
    images += [
        (WIDTH * number / count, Image(score, low or 0, high or 0))
        for number, (score, low, high) in enumerate(
            zip(steps["scores"], steps["low"], steps["high"], strict=True), 1
        )
        if score is not None
    ]
    bottom = min(NEUTRAL_SCORE, *(image.low for _, image in images)) // 100 * 100
    top = min(max(NEUTRAL_SCORE, *(image.high for _, image in images)) // 100 * 100 + 100, 1000)

    def y(score: int) -> float:
        return HEIGHT * (top - score) / (top - bottom)

    hours = step_ms // HOUR_MS
    return Charts(
        _points([(x, y(image.score)) for x, image in images]),
        _points(
            [
                *((x, y(image.high)) for x, image in images),
                *((x, y(image.low)) for x, image in reversed(images)),
            ]
        ),
        [(y(score), score) for score in range(bottom, top + 1, 100)],
        _date_ticks(start_ms, count * step_ms),
        *_bars(steps),
        {1: "hour", 24: "day"}.get(hours, f"{hours} hours" if hours < 24 else f"{hours // 24} days"),
        until_ms - since_ms < count * step_ms,
    )
