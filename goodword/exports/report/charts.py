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
_DATE_TICKS = 6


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


def step_minutes(length_ms: int) -> int:
    least_ms = length_ms / _MAX_COLUMNS
    return (
        next((step for step in _STEPS_MS if step >= least_ms), int(least_ms // DAY_MS + 1) * DAY_MS)
        // MINUTE_MS
    )


def charts(steps: Timeline) -> Charts:
    """Lay out a timeline that has some mentions."""
    since_ms, until_ms = (
        to_ms(datetime.fromisoformat(each or "")) for each in (steps["start"], steps["until"])
    )
    starts = range(since_ms, until_ms, step_ms := steps["minutes"] * MINUTE_MS)
    width = WIDTH / len(starts)
    # The line begins with the brand's first post.
    images = [
        (number * width, Image(score, low or 0, high or 0))
        for number, (score, low, high) in enumerate(
            zip(steps["scores"], steps["low"], steps["high"], strict=True), 1
        )
        if score is not None
    ]
    bottom = min(NEUTRAL_SCORE, *(image.low for _, image in images)) // 100 * 100
    top = min(max(NEUTRAL_SCORE, *(image.high for _, image in images)) // 100 * 100 + 100, 1000)

    def y(score: int) -> float:
        return HEIGHT * (top - score) / (top - bottom)

    ticks = range(0, len(starts), -(-len(starts) // _DATE_TICKS))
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
        [
            (number * width, moment(starts[number], until_ms - since_ms <= _DATE_TICKS * DAY_MS))
            for number in ticks
        ],
        *_bars(steps),
        {1: "hour", 24: "day"}.get(hours, f"{hours} hours" if hours < 24 else f"{hours // 24} days"),
    )
