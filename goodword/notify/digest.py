"""Builds the morning digest: how each brand fared in the last day."""

from collections.abc import Callable
from datetime import date, datetime, time

from goodword.analytics.formulas.phrases import key_terms
from goodword.analytics.history import History
from goodword.analytics.people import advocate_rows
from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.config import Config
from goodword.config.delivery import Delivery
from goodword.domain.identities import account
from goodword.domain.mentions import Mention
from goodword.domain.times import DAY_MS, HOUR_MS, SECOND_MS, floor_ms, iso
from goodword.notify.notification import (
    BrandSummary,
    DigestData,
    NewAdvocate,
    Notification,
    new_notification,
    wall_url,
)
from goodword.store.base import Store
from goodword.store.filters import Is, Period

_MAX_ADVOCATES = 5
# It bounds the work for a busy brand.
_MAX_MENTIONS_READ = 2000
_USUAL_MS = 7 * DAY_MS


def day_due(delivery: Delivery, now_ms: int) -> date | None:
    """Return today's date once the digest's time has come, so a late start sends it until midnight."""
    now = datetime.fromtimestamp(now_ms / SECOND_MS, delivery.zone())
    return now.date() if delivery.digest_at and now.time() >= time.fromisoformat(delivery.digest_at) else None


def digest_key(day: date) -> str:
    return f"digest {day}"


def digest_notification(
    store: Store, config: Config, wants: Callable[[str], bool], day: date, now_ms: int
) -> Notification:
    """Build the digest of the watched and the stored brands whose names a destination `wants`."""
    view, since_ms = View(store), floor_ms(now_ms, HOUR_MS) - DAY_MS
    watched = view.brands.watched(config)
    everyone = Selection(view, tuple({*watched, *view.brands.stored}), Period(since_ms, now_ms))
    rows = [_brand_summary(each) for each in everyone.each_brand() if wants(each.name)]
    rows.sort(key=lambda row: (config.brand(row["brand"]).competitor, -abs(row["change"]), row["brand"]))
    data = DigestData(date=day.isoformat(), since=iso(since_ms), brands=rows, url=wall_url(config.wall))
    return new_notification(digest_key(day), "digest", now_ms, data)


def _brand_summary(day: Selection) -> BrandSummary:
    def latest(selection: Selection) -> list[Mention]:
        return list(day.store.mentions(selection.filter, "newest", _MAX_MENTIONS_READ))

    history, since_ms, counts = History(day), day.period.since_ms, day.counts()[day.brand]
    before, score = (history.image(day.brand, at_ms).score for at_ms in (since_ms, day.end_ms))
    movers = (
        latest(day.where(Is("label", "negative" if score < before else "positive")))
        if score != before
        else []
    )
    moved_by = key_terms(movers, latest(day.during(Period(since_ms - _USUAL_MS, since_ms))) if movers else [])
    return {
        "brand": day.name,
        "image_score": score,
        "change": score - before,
        "mentions": counts.mentions,
        "negative": counts.negative,
        "positive": counts.positive,
        "phrases": list(moved_by.phrases),
        "aspects": list(moved_by.aspects),
        "new_advocates": _new_advocates(day),
    }


def _new_advocates(day: Selection) -> list[NewAdvocate]:
    """List those who have become advocates in the day, best first."""
    before, now = (
        {
            (row["source"], account(row["author"])): row
            for row in advocate_rows(day.during(Period(until_ms=at_ms)), "advocate")
        }
        for at_ms in (day.period.since_ms, day.end_ms)
    )
    rows = [
        NewAdvocate(author=row["handle"], score=row["score"]) for key, row in now.items() if key not in before
    ]
    return sorted(rows, key=lambda row: (-row["score"], row["author"]))[:_MAX_ADVOCATES]
