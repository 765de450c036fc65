"""Builds notifications: the body of a generic webhook, and the input of every other channel."""

import socket
from urllib.parse import quote

from msgspec import Struct

from goodword.analytics.results import Row, alert_rows
from goodword.config.wall import Wall
from goodword.domain.alerts import Notice
from goodword.domain.identities import digest
from goodword.domain.times import iso
from goodword.store.base import Store


class Notification(Struct, frozen=True):
    # The same on every attempt, so that a receiver can drop repeats.
    id: str
    type: str
    timestamp: str
    data: Row


def new_notification(key: str, event_type: str, time_ms: int, data: Row) -> Notification:
    return Notification(f"msg_{digest(key)}", event_type, iso(time_ms), data)


def wall_url(wall: Wall) -> str:
    if wall.public_url:
        return f"{wall.public_url.rstrip('/')}/"
    host = socket.gethostname() if wall.host in ("", "0.0.0.0", "::") else wall.host
    return f"http://[{host}]:{wall.port}/" if ":" in host else f"http://{host}:{wall.port}/"


def notification_of(store: Store, notice: Notice, wall: Wall) -> Notification:
    """Build a notice's notification. Call it for each attempt, so that no erased post is quoted."""
    if notice.alert is None:
        event_type = "source.recovered" if notice.change == "resolved" else "source.down"
        return new_notification(
            notice.key, event_type, notice.time_ms, {"source": notice.source, "url": wall_url(wall)}
        )
    (row,) = alert_rows(store, [notice.alert])
    url = f"{wall_url(wall)}#/incident/{quote(row['id'], safe='')}"
    return new_notification(notice.key, f"alert.{notice.change}", notice.time_ms, {**row, "url": url})
