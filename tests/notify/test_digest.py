from datetime import UTC, date, datetime

import pytest

from goodword.config.delivery import Delivery
from goodword.domain.times import DAY_MS, HOUR_MS, to_ms
from goodword.notify import channel_worker
from goodword.notify.channels.slack import slack_message
from goodword.notify.digest import day_due, digest_notification
from tests.notify.delivery_support import NOON_MS, config, deliver, mention, titles
from tests.slack_stand_in import SlackStandIn, contract_error, text_of

SLACK = "GOODWORD_SLACK_WEBHOOK"


@pytest.mark.parametrize(
    ("digest_at", "utc", "day"),
    [
        (None, "2026-09-01T20:00", None),
        ("08:30", "2026-09-01T12:29", None),
        ("08:30", "2026-09-01T12:30", "2026-09-01"),
        ("08:30", "2026-09-02T03:59", "2026-09-01"),
        ("08:30", "2026-09-02T04:00", None),
        ("08:30", "2026-12-01T12:30", None),
        # The clocks go forward, and skip 02:30.
        ("02:30", "2026-03-08T07:00", "2026-03-08"),
    ],
)
def test_digest_is_due_by_local_time(digest_at, utc, day):
    delivery = Delivery(digest_at=digest_at, time_zone="America/New_York")
    assert day_due(delivery, to_ms(datetime.fromisoformat(f"{utc}Z"))) == (day and date.fromisoformat(day))


def test_digest_comes_once_a_day_across_restarts(outbox_store, slack, monkeypatch):
    for hours in (-5, 0, 1, 18, 24, 25):
        monkeypatch.setattr(channel_worker, "now_ms", lambda hours=hours: NOON_MS + hours * HOUR_MS)
        # The dispatcher's own clock must not expire receipts from the made-up one.
        monkeypatch.setattr("goodword.notify.dispatcher.now_ms", channel_worker.now_ms)
        deliver(outbox_store, [], delivery={"digest_at": "08:00"})
    assert titles(slack) == ["Goodword digest for 2026-09-01", "Goodword digest for 2026-09-02"]


@pytest.mark.parametrize(("route", "brands"), [({"brands": ["Rival"]}, ["Rival"]), ({"kinds": []}, [])])
def test_routes_narrow_the_digest(outbox_store, slack, monkeypatch, route, brands):
    routes = [{"slack_env": SLACK, **route}, {"slack_env": "EVERYTHING"}]
    with SlackStandIn() as everything:
        monkeypatch.setenv("EVERYTHING", everything.url)
        deliver(outbox_store, [], delivery={"digest_at": "00:00", "routes": routes})
    said = "".join(map(text_of, slack.messages))
    assert [brand for brand in ("Acme", "Rival") if brand in said] == brands
    assert len(everything.messages) == 1


def test_digest_says_what_moved_the_score_and_who_is_new(outbox_store):
    earlier_ms, today_ms = NOON_MS - 3 * DAY_MS, NOON_MS - HOUR_MS
    outbox_store.write(
        [
            *(mention(f"Acme makes a fine kettle {n}", f"fan{n}", 0.9, earlier_ms) for n in range(30)),
            mention("Acme, again", "old_hand", 0.9, earlier_ms + DAY_MS),
            mention("Always Acme", "old_hand", 0.9, earlier_ms),
            mention("Still Acme", "old_hand", 0.9, today_ms),
            mention("Acme has won me over", "fan0", 0.9, today_ms),
            mention("Acme is nice", "passer_by", 0.9, today_ms),
            *(
                mention("Acme: a lost parcel", f"u{n}", -0.9, today_ms, aspects=("delivery",))
                for n in range(9)
            ),
        ]
    )
    notification = digest_notification(outbox_store, config(), lambda _: True, date(2026, 9, 1), NOON_MS)
    assert text_of(slack_message(notification, UTC)).splitlines()[2:-1] == [
        "Acme: 765 out of 1,000, down 167",
        "12 posts: 3 positive, 9 negative",
        "What moved it: “lost parcel”",
        "Aspects: delivery",
        "New advocates: fan0 (72)",
        "Rival: 500 out of 1,000, unchanged",
        "No posts",
        "Since 31 Aug 2026, 12:00 UTC",
    ]


@pytest.mark.parametrize("count", [0, 60])
def test_any_number_of_brands_fits(outbox_store, count):
    settings = config(brands={str(number): {} for number in range(count)})
    notification = digest_notification(outbox_store, settings, lambda _: True, date(2026, 9, 1), NOON_MS)
    message = slack_message(notification, UTC)
    assert contract_error(message) is None
    assert ("12 more brands" if count else "No brand") in text_of(message)
