"""Builds notifications: the body of a generic webhook, and the input of every other channel."""

import socket
from urllib.parse import quote

from msgspec import Struct
from typing_extensions import TypedDict

from goodword.analytics.alerts import AlertRow, alert_rows
from goodword.analytics.view import View
from goodword.config.wall import Wall
from goodword.domain.alerts import Notice
from goodword.domain.identities import digest
from goodword.domain.times import iso
from goodword.store.base import Store


class AlertData(AlertRow):
    url: str


class SourceData(TypedDict):
    source: str | None
    url: str


class TestData(TypedDict):
    destination: str
    url: str


class NewAdvocate(TypedDict):
    author: str
    score: int


class BrandSummary(TypedDict):
    brand: str
    image_score: int
    change: int
    mentions: int
    negative: int
    positive: int
    phrases: list[str]
    aspects: list[str]
    new_advocates: list[NewAdvocate]


class DigestData(TypedDict):
    date: str
    since: str
    brands: list[BrandSummary]
    url: str


Data = AlertData | SourceData | TestData | DigestData


class Notification(Struct, frozen=True):
    # The same on every attempt, so that a receiver can drop repeats.
    id: str
    type: str
    timestamp: str
    data: Data


def new_notification(key: str, event_type: str, time_ms: int, data: Data) -> Notification:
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
    (row,) = alert_rows(View(store), [notice.alert])
    url = f"{wall_url(wall)}#/incident/{quote(row['id'], safe='')}"
    return new_notification(notice.key, f"alert.{notice.change}", notice.time_ms, AlertData(**row, url=url))
