"""The rows of `brands`: each one's image, beside the others."""

from collections.abc import Iterator

from goodword.answers.selection import Selection
from goodword.scores.history import weighed_hours
from goodword.scores.image import NEUTRAL_SCORE, History, Weighed, image_at, image_of, roll
from goodword.scores.weights import movers
from goodword.store.base import MentionQuery, Store
from goodword.times import DAY_MS, HOUR_MS, floor_ms
from goodword.views import Row

_MOST_MOVERS = 5
_MOST_MENTIONS_READ = 20_000


def brand_row(brand: str, history: History, since_ms: int | None = None) -> Row:
    """The counts are from `since_ms` on, and the image is the latest."""
    hours = [hour for hour, _ in history if since_ms is None or hour.start_ms >= since_ms]
    counts = ("mentions", "negative", "neutral", "positive", "unscored")
    totals = {name: sum(getattr(hour, name) for hour in hours) for name in counts}
    score, low, high = image_at(history)
    return {"brand": brand, **totals, "image_score": score, "image_low": low, "image_high": high}


def _moved_by(store: Store, query: MentionQuery, before: int, change: int | None) -> list[Row]:
    parts = movers(store.mentions(query), before / NEUTRAL_SCORE - 1, change) if change else []
    return [
        {"label": label.name, "points": round(points, 1), "posts": label.posts, "examples": label.examples}
        for label, points in parts[:_MOST_MOVERS]
    ]


def _period_score(weighed: list[Weighed]) -> int:
    return image_of(*(sum(getattr(each, mood) for each in weighed) for mood in Weighed._fields[1:])).score


def brand_rows(store: Store, selection: Selection) -> Iterator[Row]:
    """The period is taken in whole hours. With no start, the change is that of its last day."""
    since_ms, until_ms = (
        None if time_ms is None else floor_ms(time_ms, HOUR_MS)
        for time_ms in (selection.since_ms, selection.until_ms)
    )
    compared_ms = floor_ms(selection.end_ms(store), HOUR_MS) - DAY_MS if since_ms is None else since_ms

    def in_period(start_ms: int) -> bool:
        return (since_ms is None or start_ms >= since_ms) and (until_ms is None or start_ms < until_ms)

    voices = sum(
        hour.mentions for brand in store.brands() for hour in store.hours(brand) if in_period(hour.start_ms)
    )
    for brand in selection.brands_in(store):
        weighed = weighed_hours(store, brand, until_ms)
        history = list(roll(weighed))
        row, before = brand_row(brand, history, since_ms), image_at(history, compared_ms).score
        scored = row["mentions"] - row["unscored"]
        change = row["image_score"] - before if history and history[0][0].start_ms < compared_ms else None
        recent = MentionQuery(
            brand=brand, since_ms=compared_ms, until_ms=until_ms, order="newest", limit=_MOST_MENTIONS_READ
        )
        yield row | {
            "period_score": _period_score([each for each in weighed if in_period(each.hour.start_ms)]),
            "net_sentiment": round((row["positive"] - row["negative"]) / scored, 3) if scored else None,
            "share_of_voice": round(row["mentions"] / voices, 3) if voices else None,
            "change": change,
            "moved_by": _moved_by(store, recent, before, change),
        }
