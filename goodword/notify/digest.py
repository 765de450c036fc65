"""Builds the morning digest: how each brand fared in the last day."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, time

from goodword.analytics.formulas.advocates import advocacy
from goodword.analytics.formulas.history import image_history
from goodword.analytics.formulas.image import image_at
from goodword.analytics.formulas.phrases import key_terms
from goodword.analytics.results import Row
from goodword.config import Config
from goodword.config.delivery import Delivery
from goodword.domain.mentions import Label, Mention
from goodword.domain.times import DAY_MS, HOUR_MS, SECOND_MS, floor_ms, iso
from goodword.notify.notification import Notification, new_notification, wall_url
from goodword.store.base import MentionQuery, Store

_MAX_ADVOCATES = 5
# These bound the work for a busy brand.
_MAX_MENTIONS_READ = 2000
_MAX_AUTHORS_SCORED = 100
_USUAL_MS = 7 * DAY_MS


def day_due(delivery: Delivery, now_ms: int) -> date | None:
    """Return today's date once the digest's time has come, so a late start sends it until midnight."""
    now = datetime.fromtimestamp(now_ms / SECOND_MS, delivery.zone())
    return now.date() if delivery.digest_at and now.time() >= time.fromisoformat(delivery.digest_at) else None


def digest_key(day: date) -> str:
    return f"digest {day}"


def digest_notification(
    store: Store, config: Config, brands: Iterable[str], day: date, now_ms: int
) -> Notification:
    # Scores are kept by the hour.
    since_ms = floor_ms(now_ms, HOUR_MS) - DAY_MS
    rows = [_brand_summary(store, brand, since_ms, now_ms) for brand in brands]
    rows.sort(key=lambda row: (config.brand(row["brand"]).competitor, -abs(row["change"]), row["brand"]))
    data = {"date": day.isoformat(), "since": iso(since_ms), "brands": rows, "url": wall_url(config.wall)}
    return new_notification(digest_key(day), "digest", now_ms, data)


def _brand_summary(store: Store, brand: str, since_ms: int, now_ms: int) -> Row:
    def latest(label: Label | None, from_ms: int, until_ms: int | None = None) -> list[Mention]:
        query = MentionQuery(
            brand=brand,
            label=label,
            since_ms=from_ms,
            until_ms=until_ms,
            order="newest",
            limit=_MAX_MENTIONS_READ,
        )
        return list(store.mentions(query))

    history = image_history(store, brand)
    recent = [hour for hour, _ in history if hour.start_ms >= since_ms]
    score = image_at(history).score
    change = score - image_at(history, since_ms).score
    positive = latest("positive", since_ms)
    movers = latest("negative", since_ms) if change < 0 else positive if change else []
    moved_by = key_terms(movers, latest(None, since_ms - _USUAL_MS, since_ms) if movers else [])
    return {
        "brand": brand,
        "image_score": score,
        "change": change,
        **{
            count: sum(getattr(hour, count) for hour in recent)
            for count in ("mentions", "negative", "positive")
        },
        "phrases": list(moved_by.phrases),
        "aspects": list(moved_by.aspects),
        "new_advocates": _new_advocates(store, brand, positive, since_ms, now_ms),
    }


def _new_advocates(
    store: Store, brand: str, positive: list[Mention], since_ms: int, now_ms: int
) -> list[Row]:
    """List the day's positive authors who have become advocates, best first."""
    authors = Counter(mention.post.person for mention in positive if mention.post.author)
    rows: list[Row] = []
    for person, _ in authors.most_common(_MAX_AUTHORS_SCORED):
        query = MentionQuery(brand=brand, person=person, order="newest", limit=_MAX_MENTIONS_READ)
        mentions = list(store.mentions(query))[::-1]
        before = advocacy((mention for mention in mentions if mention.time_ms < since_ms), since_ms)
        if (now := advocacy(mentions, now_ms)).standing == "advocate" != before.standing:
            rows.append({"author": mentions[-1].post.handle, "score": now.score})
    return sorted(rows, key=lambda row: (-row["score"], row["author"]))[:_MAX_ADVOCATES]
