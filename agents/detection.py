"""Calls `DetectionService` when event time has moved on and the earlier mentions are all in the store."""

import heapq
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from operator import attrgetter

from agents.announcing import announce
from agents.clock import LIVE_MS, Clock, Limits, Positions
from agents.feeds import FeedWatch
from agents.metrics import CLOSED_UNTIL
from agents.stage import Context, Delivery, Stage
from goodword.domain.alerts import Alert
from goodword.domain.clock import now_ms
from goodword.domain.records import Record
from goodword.domain.times import SECOND_MS
from goodword.incidents.service import DetectionService
from goodword.pipeline.metrics import BATCH_SECONDS
from goodword.store.base import MentionQuery
from streams.barrier import Barrier
from streams.messages import Watermark
from streams.topics import PIPELINE, Partition, Topic

_ALERTS_ANNOUNCED_AGAIN = 50


class Timekeeping(Record, frozen=True, kw_only=True):
    """The ticks that still count on the partition named by `key`, whose offsets have moved past them."""

    collection = "clocks"
    ticks: tuple[Watermark, ...] = ()
    # Alerts may have been stored that the wall has not heard of.
    closing: bool = False


@dataclass
class _Round:
    readings: Positions
    indexed: Barrier
    # A source's first tick comes before its posts, so past this barrier the brands' sources are all known.
    heard: Barrier
    brands: list[str] | None = None


class _Timekeeper:
    """For the brands of one partition."""

    def __init__(self, context: Context, partition: Partition) -> None:
        self._context = context
        self._store = context.store
        self._partition = partition
        self._key = str(partition.number)
        self._detection = DetectionService(context.store, context.config)
        saved = self._store.get(Timekeeping, [self._key]).get(self._key)
        self.clock = Clock(saved.ticks if saved else ())
        self._closing = bool(saved and saved.closing)
        self._reached: Positions = {}
        self._round: _Round | None = None

    def save(self) -> None:
        ticks = tuple(self.clock.ticks.values())
        self._store.write([Timekeeping(key=self._key, time_ms=now_ms(), ticks=ticks, closing=self._closing)])

    def step(self) -> None:
        round_ = self._round = self._round or self._new_round()
        if round_ is None or not round_.indexed.passed():
            return
        if round_.brands is None:
            round_.brands = [brand for brand in self._store.brands() if self._owns(brand)]
        if round_.heard.passed():
            limits = self.clock.limits(round_.readings, now_ms())
            with BATCH_SECONDS.labels("detection").time():
                self._close(round_.brands, limits)
            self.clock.retire(round_.readings, limits.old_ms, now_ms())
            self._reached, self._round = round_.readings, None
            self.save()
            CLOSED_UNTIL.labels(self._key).set(limits.live_ms / SECOND_MS)

    def _new_round(self) -> _Round | None:
        readings = self.clock.read(now_ms())
        if not readings or readings == self._reached:
            return None
        admin = self._context.admin
        return _Round(readings, Barrier(admin, PIPELINE), Barrier(admin, [Topic.TICKS]))

    def _owns(self, brand: str) -> bool:
        return self._context.layout.partition(Topic.TICKS, brand) == self._partition

    def _is_live(self, brand: str) -> bool:
        return any(self._store.mentions(MentionQuery(brand=brand, since_ms=now_ms() - LIVE_MS, limit=1)))

    def _close(self, brands: list[str], limits: Limits) -> None:
        brands_until = defaultdict(list)
        for brand in brands:
            goes_ahead = limits.live_ms > limits.old_ms and self._is_live(brand)
            brands_until[limits.live_ms if goes_ahead else limits.old_ms].append(brand)
        if self._closing:
            latest = heapq.nlargest(
                _ALERTS_ANNOUNCED_AGAIN, self._store.scan(Alert, brands), key=attrgetter("updated_ms")
            )
            announce(self._context, alerts=latest)
        self._closing = True
        self.save()
        for until_ms, some in brands_until.items():
            alerts = self._detection.advance(some, until_ms, now_ms())
            announce(self._context, alerts=alerts)
        self._closing = False


class Detection(Stage[Watermark]):
    """Every tick comes to every partition, and each brand belongs to one."""

    topic = Topic.TICKS
    lanes = 2

    def __init__(self, context: Context, partitions: Collection[Partition]) -> None:
        super().__init__(context, partitions)
        self._keepers = {partition: _Timekeeper(context, partition) for partition in partitions}
        self._feeds = FeedWatch(context) if Partition(self.topic, 0) in partitions else None

    def take(self, deliveries: Sequence[Delivery[Watermark]]) -> None:
        for partition, _, tick in deliveries:
            self._keepers[partition].clock.hear(tick)
        if self._feeds:
            for _, arrival_ms, tick in {each.body.source: each for each in deliveries}.values():
                self._feeds.hear(tick, arrival_ms)
        for partition in {delivery.partition for delivery in deliveries}:
            self._keepers[partition].save()

    def tend(self) -> None:
        # After an outage of Kafka, producers get the usual lateness to send what they have held back.
        if self.context.contact.has_held_for(self.context.config.alerts.lateness_seconds, time.monotonic()):
            for keeper in self._keepers.values():
                keeper.step()
            if self._feeds:
                self._feeds.tend()
