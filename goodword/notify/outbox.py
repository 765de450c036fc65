"""What each destination is still owed. All of it is in the store, so a restart changes nothing."""

import logging
from collections.abc import Collection
from typing import Literal, get_args

from goodword.domain.alerts import Change, Notice
from goodword.domain.identities import digest
from goodword.domain.records import Record
from goodword.domain.times import DAY_MS, MINUTE_MS
from goodword.store.base import Store

log = logging.getLogger(__name__)

# Long enough to outlast an outage over a weekend.
NOTICE_LIFE_MS = 3 * DAY_MS
# Far longer, as a receipt also tells that a destination heard of an incident that may stay open for weeks.
RECEIPT_LIFE_MS = 60 * DAY_MS
# A new destination still hears news this fresh: detection may have started just before delivery.
CATCH_UP_MS = 10 * MINUTE_MS

DeliveryOutcome = Literal["sent", "skipped", "refused"]


class Receipt(Record, frozen=True, kw_only=True):
    """One destination is done with one piece of news. Grouped by destination and incident."""

    collection = "receipts"
    outcome: DeliveryOutcome
    change: Change | None = None


class Subscription(Record, frozen=True, kw_only=True):
    """The destination named by `key` has been configured, or has not been, since `time_ms`."""

    collection = "subscriptions"
    active: bool


def receipt_key(destination: str, news_key: str) -> str:
    return digest(destination, news_key)


def _incident(destination: str, notice: Notice) -> str:
    return digest(destination, notice.alert.key if notice.alert else f"source {notice.source}")


def receipt_for(destination: str, notice: Notice, outcome: DeliveryOutcome, now_ms: int) -> Receipt:
    return Receipt(
        key=receipt_key(destination, notice.key),
        time_ms=now_ms,
        group=_incident(destination, notice),
        outcome=outcome,
        change=notice.change,
    )


def _in_order(notices: list[Notice]) -> list[Notice]:
    """Oldest first, and each alert's changes in the order in which they happened.

    The notices' own times can't tell that: one write gives them the same time, and a rewrite a later one.
    """
    latest_ms: dict[str, int] = {}
    places: dict[str, tuple[int, int]] = {}
    for notice in sorted(notices, key=lambda notice: get_args(Change).index(notice.change)):
        time_ms = notice.time_ms
        if notice.alert:
            time_ms = latest_ms[notice.alert.key] = max(time_ms, latest_ms.get(notice.alert.key, 0))
        places[notice.key] = (time_ms, len(places))
    return sorted(notices, key=lambda notice: places[notice.key])


def _owed(store: Store, destination: str, notices: list[Notice]) -> list[Notice]:
    if not notices:
        return []
    receipts = store.get(Receipt, [receipt_key(destination, notice.key) for notice in notices])
    return [notice for notice in notices if receipt_key(destination, notice.key) not in receipts]


def waiting(store: Store, destination: str, now_ms: int) -> list[Notice]:
    """The notices that a destination has no receipt for, in the order in which to send them."""
    fresh = [notice for notice in store.scan(Notice) if notice.time_ms >= now_ms - NOTICE_LIFE_MS]
    return _in_order(_owed(store, destination, fresh))


def awaits_resolution(store: Store, destination: str, notice: Notice) -> bool:
    """Whether the last that a destination heard of this alert or source was bad news."""
    heard = [r.change for r in store.scan(Receipt, [_incident(destination, notice)]) if r.outcome == "sent"]
    return bool(heard) and heard[-1] != "resolved"


def subscribe(store: Store, destinations: Collection[str], now_ms: int) -> None:
    """Note which destinations are configured. Each skips the old news of the time when it was not."""
    known = {subscription.key: subscription for subscription in store.scan(Subscription)}
    active = {name for name, subscription in known.items() if subscription.active}
    skipped = [
        receipt_for(name, notice, "skipped", now_ms)
        for name in set(destinations) - active
        for notice in waiting(store, name, now_ms)
        if (known[name].time_ms if name in known else 0) <= notice.time_ms < now_ms - CATCH_UP_MS
    ]
    if changed := active.symmetric_difference(destinations):
        store.write(
            [*skipped, *(Subscription(key=n, time_ms=now_ms, active=n not in active) for n in changed)]
        )


def clear_settled(store: Store, destinations: Collection[str], now_ms: int) -> int:
    """Drop the notices that all destinations are done with or that are too old. Returns how many stay."""
    notices = list(store.scan(Notice))
    staying = set()
    for name in destinations:
        owed = _owed(store, name, notices)
        fresh = {notice.key for notice in owed if notice.time_ms >= now_ms - NOTICE_LIFE_MS}
        if expired := len(owed) - len(fresh):
            log.error(
                "%s: gave up on %d notices, now over %d days old", name, expired, NOTICE_LIFE_MS // DAY_MS
            )
        staying |= fresh
    if done := [notice for notice in notices if notice.key not in staying]:
        store.write([], done)
    return len(staying)


def expire(store: Store, now_ms: int) -> None:
    store.expire(Notice, now_ms - NOTICE_LIFE_MS)
    store.expire(Receipt, now_ms - RECEIPT_LIFE_MS)
