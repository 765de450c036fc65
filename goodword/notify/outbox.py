"""Tracks the notices that are pending for each destination. All its state is in the store."""

import logging
from collections.abc import Collection
from typing import get_args

from goodword.domain.alerts import Change, Notice
from goodword.domain.deliveries import DeliveryOutcome, Receipt, Subscription
from goodword.domain.identities import digest
from goodword.domain.times import DAY_MS, MINUTE_MS
from goodword.store.base import Store

log = logging.getLogger(__name__)

# Long enough to outlast an outage over a weekend.
NOTICE_TTL_MS = 3 * DAY_MS
# Far longer, as a receipt also shows who was told of an incident that may stay open for weeks.
RECEIPT_TTL_MS = 60 * DAY_MS
# A new destination still gets notices this fresh: detection may have started just before delivery.
CATCH_UP_MS = 10 * MINUTE_MS


def receipt_key(destination: str, notification_key: str) -> str:
    return digest(destination, notification_key)


def _thread(destination: str, notice: Notice) -> str:
    return digest(destination, notice.alert.key if notice.alert else f"source {notice.source}")


def receipt_for(destination: str, notice: Notice, outcome: DeliveryOutcome, now_ms: int) -> Receipt:
    return Receipt(
        key=receipt_key(destination, notice.key),
        time_ms=now_ms,
        thread=_thread(destination, notice),
        outcome=outcome,
        change=notice.change,
    )


def _in_order(notices: list[Notice]) -> list[Notice]:
    """Sort notices oldest first, with each alert's changes in the order in which they happened.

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


def _without_receipt(store: Store, destination: str, notices: list[Notice]) -> list[Notice]:
    if not notices:
        return []
    receipts = store.receipts.get([receipt_key(destination, notice.key) for notice in notices])
    return [notice for notice in notices if receipt_key(destination, notice.key) not in receipts]


def waiting(store: Store, destination: str, now_ms: int) -> list[Notice]:
    """List the notices that a destination has no receipt for, in the order in which to send them."""
    fresh = [notice for notice in store.notices.all() if notice.time_ms >= now_ms - NOTICE_TTL_MS]
    return _in_order(_without_receipt(store, destination, fresh))


def awaits_resolution(store: Store, destination: str, notice: Notice) -> bool:
    """Return whether a destination was told of this incident, and not yet of its resolution."""
    sent = [r.change for r in store.receipts.in_thread(_thread(destination, notice)) if r.outcome == "sent"]
    return bool(sent) and sent[-1] != "resolved"


def subscribe(store: Store, destinations: Collection[str], now_ms: int) -> None:
    """Record which destinations are configured. Each skips the old notices from when it was not."""
    known = {subscription.key: subscription for subscription in store.subscriptions.all()}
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
    """Drop the notices that are too old or that no destination needs, and count those that remain."""
    notices = list(store.notices.all())
    remaining = set()
    for name in destinations:
        pending = _without_receipt(store, name, notices)
        fresh = {notice.key for notice in pending if notice.time_ms >= now_ms - NOTICE_TTL_MS}
        if expired := len(pending) - len(fresh):
            log.error(
                "%s: gave up on %d notices, now over %d days old", name, expired, NOTICE_TTL_MS // DAY_MS
            )
        remaining |= fresh
    if done := [notice for notice in notices if notice.key not in remaining]:
        store.write([], done)
    return len(remaining)


def expire(store: Store, now_ms: int) -> None:
    store.notices.expire(now_ms - NOTICE_TTL_MS)
    store.receipts.expire(now_ms - RECEIPT_TTL_MS)
