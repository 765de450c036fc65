"""Carries stored records from any thread to every websocket client."""

import asyncio
import logging
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import msgspec
from prometheus_client import Gauge

from goodword.analytics.alerts import alert_rows
from goodword.analytics.brands import overview_rows
from goodword.analytics.cache import Cache
from goodword.analytics.mentions import mention_rows
from goodword.analytics.status import status_row
from goodword.analytics.view import View
from goodword.config import Config
from goodword.domain.alerts import Alert
from goodword.domain.clock import now_ms
from goodword.domain.errors import GoodwordError
from goodword.domain.mentions import Mention, Removal
from goodword.domain.records import Record
from goodword.domain.times import iso
from goodword.store.base import Store
from goodword.store.brands import BrandDirectory
from goodword.web.client import MAX_WAITING_ALERTS, MAX_WAITING_MENTIONS, Client, Posts

# The relays poll, so that publishing needs no system call and a burst is encoded as one batch.
_RELAY_SECONDS = 0.05
# A send costs much the same whatever it holds, so many clients get fewer and fuller messages.
_MAX_SENDS_A_SECOND = 6000
_LONGEST_RELAY_SECONDS = 0.5
# Well under the megabyte at which many clients give up.
_USUAL_MESSAGE_BYTES = 100_000
_HEARTBEAT_SECONDS = 10
_SNAPSHOT_SECONDS = 1
# Other processes change the store too, and publish nothing.
_UNPROMPTED_SNAPSHOT_SECONDS = 10
# After a slow snapshot, rest this many times as long as it took.
_REST_FACTOR = 4

_CLIENTS = Gauge("goodword_wall_clients", "Connected websocket clients")
logger = logging.getLogger(__name__)


def _message(kind: str, payload: object) -> str:
    return msgspec.json.encode({"type": kind, kind: payload}).decode()


def _messages(kind: str, payloads: Iterable[object]) -> Iterator[Posts]:
    batches: list[list[msgspec.Raw]] = []
    size = _USUAL_MESSAGE_BYTES
    for payload in map(msgspec.json.encode, payloads):
        if size + len(payload) > _USUAL_MESSAGE_BYTES:
            batches.append([])
            size = 0
        batches[-1].append(msgspec.Raw(payload))
        size += len(payload)
    return (Posts(_message(kind, batch), len(batch), may_skip=kind == "mentions") for batch in batches)


class Hub:
    """Relays records to the clients. Only `publish` may be called off the event loop."""

    def __init__(self, store: Store, cache: Cache, config: Config) -> None:
        self._store, self._cache = store, cache
        self._config = config
        self._clients: set[Client] = set()
        self._has_clients = asyncio.Event()
        self._lock = threading.Lock()
        self._mentions: deque[Mention] = deque(maxlen=MAX_WAITING_MENTIONS)
        self._amended: dict[str, Mention | Removal] = {}
        self._alerts: dict[str, Alert] = {}
        self._changed = False
        self._store_failing = False
        # For the brands' names, which the event loop can't wait to read.
        self._names = BrandDirectory(store)

    def publish(self, records: Sequence[Record]) -> None:
        if not self._clients or not records:
            return
        with self._lock:
            self._changed = True
            for record in records:
                if isinstance(record, Mention) and not record.revision and not record.excluded:
                    self._mentions.append(record)
                # One past a limit is enough to have every client dropped, and so catch up.
                elif isinstance(record, Mention | Removal) and len(self._amended) <= MAX_WAITING_MENTIONS:
                    self._amended[record.key] = (
                        Removal.of(record) if isinstance(record, Mention) and record.excluded else record
                    )
                elif isinstance(record, Alert) and len(self._alerts) <= MAX_WAITING_ALERTS:
                    self._alerts[record.key] = record

    @contextmanager
    def joined(self, client: Client) -> Iterator[Client]:
        self._clients.add(client)
        self._has_clients.set()
        self._changed = True
        try:
            with _CLIENTS.track_inprogress():
                yield client
        finally:
            self._clients.remove(client)
            if not self._clients:
                self._has_clients.clear()
                with self._lock:
                    self._mentions.clear()
                    self._amended.clear()
                    self._alerts.clear()

    async def run(self) -> None:
        """Relays until cancelled. They are apart so that a slow store holds up only what needs it."""
        await asyncio.gather(
            self._relay_mentions(), self._relay_alerts(), self._relay_snapshots(), self._beat()
        )

    async def _tick(self) -> bool:
        await asyncio.sleep(_RELAY_SECONDS)
        return await self._has_clients.wait()

    async def _relay_mentions(self) -> None:
        while await self._has_clients.wait():
            pause_s = len(self._clients) / _MAX_SENDS_A_SECOND
            await asyncio.sleep(min(max(pause_s, _RELAY_SECONDS), _LONGEST_RELAY_SECONDS))
            with self._lock:
                mentions, amended, self._amended = list(self._mentions), self._amended.values(), {}
                self._mentions.clear()
            if messages := [
                *_messages("mentions", mention_rows(self._names, mentions)),
                *_messages(
                    "changed",
                    mention_rows(self._names, (each for each in amended if isinstance(each, Mention))),
                ),
                *_messages("removed", (each.key for each in amended if isinstance(each, Removal))),
            ]:
                for client in self._clients:
                    client.offer_posts(messages)

    async def _beat(self) -> None:
        while await self._has_clients.wait():
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            message = _message("heartbeat", iso(now_ms()))
            for client in self._clients:
                client.offer_snapshot("heartbeat", message)

    async def _relay_alerts(self) -> None:
        while await self._tick():
            with self._lock:
                alerts, self._alerts = self._alerts, {}
            if alerts:
                with self._dropping_clients_on_failure():
                    messages = await asyncio.to_thread(self._alert_messages, alerts)
                    for client in self._clients:
                        client.offer_alerts(messages)

    async def _relay_snapshots(self) -> None:
        started = 0.0
        while await self._tick():
            if self._changed or time.monotonic() > started + _UNPROMPTED_SNAPSHOT_SECONDS:
                self._changed, started = False, time.monotonic()
                with self._dropping_clients_on_failure():
                    for kind, message in (await asyncio.to_thread(self._snapshot_messages)).items():
                        for client in self._clients:
                            client.offer_snapshot(kind, message)
                await asyncio.sleep(max(_SNAPSHOT_SECONDS, _REST_FACTOR * (time.monotonic() - started)))

    @contextmanager
    def _dropping_clients_on_failure(self) -> Iterator[None]:
        """An open websocket promises current data. Where we can't keep that promise, we close it."""
        try:
            yield
        except Exception as error:
            if not self._store_failing:
                expected = isinstance(error, GoodwordError)
                logger.warning("the wall can't read the store: %s", error, exc_info=not expected)
            self._store_failing = True
            for client in self._clients:
                client.drop()
        else:
            self._store_failing = False

    def _alert_messages(self, published: dict[str, Alert]) -> list[str]:
        # Read again, since two threads may publish one alert's states out of order.
        current = published | self._store.alerts.get(list(published))
        return [_message("alert", row) for row in alert_rows(View(self._store), current.values())]

    def _snapshot_messages(self) -> dict[str, str]:
        view = View(self._store, self._cache)
        self._names = view.brands
        return {
            "brands": _message("brands", overview_rows(view, self._config)),
            "status": _message("status", status_row(view)),
        }
