"""The two snapshots that the API and the websocket share: the brands, and the monitor's status."""

from goodword.analytics.brands import brand_row
from goodword.analytics.formulas.weeks import WEEK_MS, Hours
from goodword.analytics.results import Row, newest_ms
from goodword.analytics.rollups.history import Excerpt
from goodword.analytics.rollups.view import View
from goodword.analytics.timeline import hourly_counts, image_columns, images_at
from goodword.config import Config
from goodword.domain.alerts import DetectorState
from goodword.domain.records import LastErasure
from goodword.domain.sources import SourceHealth
from goodword.domain.times import DAY_MS, HOUR_MS, floor_ms, iso


def brand_overviews(view: View, config: Config) -> list[Row]:
    """In the order of the configuration. Every trend covers the same hours, up to the newest post's."""
    brands, end_ms = list(dict.fromkeys([*config.brands, *view.ledgers])), view.end_ms
    first_ms = min(
        (floor_ms(each.pages[0].first_ms, HOUR_MS) for each in view.ledgers.values()), default=end_ms
    )
    week, day = (
        range(max(first_ms, end_ms - WEEK_MS), end_ms, HOUR_MS),
        Hours.of(end_ms - DAY_MS, None, end_ms),
    )
    histories = view.excerpts(brands, (end_ms - WEEK_MS, None))
    watches = view.store.get(DetectorState, brands)
    counts = {brand: day.totals(own.moment).hour for brand, own in histories.items()}
    voices = sum(own.mentions for own in counts.values())
    return [
        {
            **brand_row(brand, own.moment(None).totals.hour, own.moment(None).image),
            "competitor": config.brand(brand).competitor,
            "learning": watches[brand].learning if brand in watches else True,
            "last_day": {
                "since": iso(day.compared_ms) if week else None,
                **{
                    name: getattr(counts[brand], name)
                    for name in ("mentions", "negative", "neutral", "positive")
                },
                "score_change": day.change(own.moment)[1],
                "share_of_voice": round(counts[brand].mentions / voices, 3) if voices else None,
            },
            "trend": _trend(own, week),
        }
        for brand, own in histories.items()
    ]


def _trend(history: Excerpt, hours: range) -> Row:
    """Columns with a value an hour, which keeps thirty brands small enough to push every second."""
    counts = hourly_counts(history, hours)
    del counts["neutral"]
    return {
        "start": iso(hours.start) if hours else None,
        **image_columns(images_at(history, hours)),
        **counts,
    }


def status_row(view: View) -> Row:
    sources = list(view.store.scan(SourceHealth))
    # Files that ended long ago don't make a replay of a run that is live now.
    current = [source for source in sources if source.state != "ended"] or sources[-1:]
    erasure = view.store.get(LastErasure, ["latest"]).get("latest")
    return {
        "replay": any(source.replay for source in current),
        "newest_post_at": iso(newest) if (newest := newest_ms(view.store)) else None,
        "erased_at": iso(erasure.time_ms) if erasure else None,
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
