"""The geometry of the report's charts. Pure."""

from datetime import UTC, datetime
from typing import NamedTuple

from goodword.analytics.formulas.image import NEUTRAL_SCORE, SIGNS, History, image_at
from goodword.domain.times import DAY_MS, HOUR_MS, SECOND_MS

WIDTH, HEIGHT = 720, 160
_MAX_COLUMNS = 60
_STEPS_MS = (*(hours * HOUR_MS for hours in (1, 3, 6, 12)), *(days * DAY_MS for days in (1, 2, 7, 14, 30)))
_DATE_TICKS = 6


class Bar(NamedTuple):
    mood: str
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


def _bars(history: History, starts: range) -> tuple[list[Bar], int]:
    columns = [dict.fromkeys([*SIGNS, "unscored"], 0) for _ in starts]
    for hour, _ in history:
        if starts.start <= hour.start_ms < starts.stop:
            column = columns[(hour.start_ms - starts.start) // starts.step]
            for mood in column:
                column[mood] += getattr(hour, mood)
    most, width, bars = max(sum(column.values()) for column in columns), WIDTH / len(starts), []
    for number, column in enumerate(columns):
        top = float(HEIGHT)
        for mood, posts in column.items():
            if posts:
                top -= (height := HEIGHT * posts / most)
                bars.append(Bar(mood, (number + 0.1) * width, top, 0.8 * width, height))
    return bars, most


def charts(history: History, since_ms: int, until_ms: int) -> Charts:
    """The period is of whole hours, and `history` has some before its end."""
    least_ms = (until_ms - since_ms) / _MAX_COLUMNS
    step_ms = next((step for step in _STEPS_MS if step >= least_ms), int(least_ms // DAY_MS + 1) * DAY_MS)
    starts = range(since_ms, until_ms, step_ms)
    width = WIDTH / len(starts)
    # The line begins with the brand's first post.
    images = [
        (number * width, image_at(history, edge_ms))
        for number, edge_ms in enumerate([*starts, until_ms])
        if edge_ms > history[0][0].start_ms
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
        *_bars(history, starts),
        {1: "hour", 24: "day"}.get(hours, f"{hours} hours" if hours < 24 else f"{hours // 24} days"),
    )
