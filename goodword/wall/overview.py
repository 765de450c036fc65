"""The two snapshots that the API and the websocket share: the brands, and the monitor's status."""

from goodword.alerts.records import BrandWatch
from goodword.answers.brands import brand_row
from goodword.config import Config
from goodword.records import SourceHealth
from goodword.scores.history import image_history
from goodword.scores.image import History, Hour, image_at
from goodword.store.base import Store
from goodword.times import DAY_MS, HOUR_MS, iso
from goodword.views import Row, newest_ms

TREND_MS = 7 * DAY_MS


def brand_overviews(store: Store, config: Config) -> list[Row]:
    """In the order of the configuration. Every trend covers the same hours, up to the newest post's."""
    brands = dict.fromkeys([*config.brands, *store.brands()])
    histories = {brand: image_history(store, brand) for brand in brands}
    watches = store.get(BrandWatch, brands)
    end_ms = max((own[-1][0].start_ms + HOUR_MS for own in histories.values() if own), default=0)
    first_ms = min((own[0][0].start_ms for own in histories.values() if own), default=0)
    period = range(max(first_ms, end_ms - TREND_MS), end_ms, HOUR_MS)
    return [
        {
            **brand_row(brand, own),
            "competitor": config.brand(brand).competitor,
            "learning": watches[brand].learning if brand in watches else True,
            "last_day": _last_day(own, end_ms - DAY_MS),
            "trend": _trend(own, period),
        }
        for brand, own in histories.items()
    ]


def _last_day(history: History, start_ms: int) -> Row:
    recent = [hour for hour, _ in history if hour.start_ms >= start_ms]
    counts = ("mentions", "negative", "neutral", "positive")
    has_past = len(recent) < len(history)
    return {
        **{name: sum(getattr(hour, name) for hour in recent) for name in counts},
        "score_change": image_at(history).score - image_at(history, start_ms).score if has_past else None,
    }


def _trend(history: History, period: range) -> Row:
    """Columns with a value an hour, which keeps thirty brands small enough to push every second."""
    by_start = {hour.start_ms: (hour, image.score) for hour, image in history}
    score = next((score for at, (_, score) in reversed(by_start.items()) if at < period.start), None)
    scores, shown = [], []
    for start_ms in period:
        # A silent hour keeps the score before it.
        hour, score = by_start.get(start_ms) or (Hour(start_ms), score)
        scores.append(score)
        shown.append(hour)
    return {
        "start": iso(period.start) if period else None,
        "scores": scores,
        "mentions": [hour.mentions for hour in shown],
        "negative": [hour.negative for hour in shown],
    }


def status_row(store: Store) -> Row:
    sources = list(store.scan(SourceHealth))
    # Files that ended long ago don't make a replay of a run that is live now.
    current = [source for source in sources if source.state != "ended"] or sources[-1:]
    newest = newest_ms(store)
    return {
        "replay": any(source.replay for source in current),
        "newest_post_at": iso(newest) if newest else None,
        "sources": [
            {
                "name": source.key,
                "state": source.state,
                "since": iso(source.time_ms),
                "replay": source.replay,
                "reason": source.reason,
            }
            for source in sources
        ],
    }
