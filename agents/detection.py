"""The stage that calls `DetectionService` once event time moves on and the earlier mentions are stored."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest

from agents.clock import LIVE_MS, Limits, Positions, WatermarkTracker
from agents.feeds import FeedMonitor
from agents.metrics import CLOSED_UNTIL
from agents.stage import Context, Delivery, Stage
from goodword.domain.clock import now_ms
from goodword.domain.sources import PartitionClock, Watermark
from goodword.domain.times import SECOND_MS
from goodword.incidents.service import DetectionService
from goodword.pipeline.metrics import BATCH_SECONDS
from goodword.store.filters import Is, Period
from streams.barrier import Barrier
from streams.topics import PIPELINE, Partition, Topic

_ALERTS_ANNOUNCED_AGAIN = 50


@dataclass
class _Round:
    positions: Positions
    indexed: Barrier
    # A source's first watermark comes before its posts, so past this barrier every source is known.
    sources_known: Barrier
    brands: list[str] | None = None


class _PartitionDetection:
    """Detection for the brands of one partition."""

    def __init__(self, context: Context, partition: Partition) -> None:
        self._context = context
        self._store = context.store
        self._partition = partition
        self._key = str(partition.number)
        self._detection = DetectionService(context.store, context.config)
        saved = self._store.partition_clocks.one(self._key)
        self.clock = WatermarkTracker(saved.watermarks if saved else ())
        self._closing = bool(saved and saved.closing)
        self._reached: Positions = {}
        self._round: _Round | None = None

    def save(self) -> None:
        watermarks = tuple(self.clock.watermarks.values())
        clock = PartitionClock(key=self._key, time_ms=now_ms(), watermarks=watermarks, closing=self._closing)
        self._store.write([clock])

    def step(self) -> None:
        round_ = self._round = self._round or self._new_round()
        if round_ is None or not round_.indexed.passed():
            return
        if round_.brands is None:
            round_.brands = [brand for brand in self._store.brands() if self._owns(brand)]
        if round_.sources_known.passed():
            limits = self.clock.limits(round_.positions, now_ms())
            with BATCH_SECONDS.labels("detection").time():
                self._close(round_.brands, limits)
            self.clock.retire(round_.positions, limits.old_ms, now_ms())
            self._reached, self._round = round_.positions, None
            self.save()
            CLOSED_UNTIL.labels(self._key).set(limits.live_ms / SECOND_MS)

    def _new_round(self) -> _Round | None:
        positions = self.clock.read(now_ms())
        if not positions or positions == self._reached:
            return None
        admin = self._context.admin
        return _Round(positions, Barrier(admin, PIPELINE), Barrier(admin, [Topic.TICKS]))

    def _owns(self, brand: str) -> bool:
        return self._context.layout.partition(Topic.TICKS, brand) == self._partition

    def _is_live(self, brand: str) -> bool:
        return any(self._store.mentions(Is("brand", brand) & Period(now_ms() - LIVE_MS), limit=1))

    def _close(self, brands: list[str], limits: Limits) -> None:
        brands_until = defaultdict(list)
        for brand in brands:
            goes_ahead = limits.live_ms > limits.old_ms and self._is_live(brand)
            brands_until[limits.live_ms if goes_ahead else limits.old_ms].append(brand)
        if self._closing:
            alerts = self._store.alerts.of(brands)
            self._context.announce(nlargest(_ALERTS_ANNOUNCED_AGAIN, alerts, key=lambda it: it.updated_ms))
        self._closing = True
        self.save()
        for until_ms, some in brands_until.items():
            self._context.announce(self._detection.advance(some, until_ms, now_ms()))
        self._closing = False


class Detection(Stage[Watermark]):
    """Runs detection by partition. Every watermark comes to all of them, and each brand belongs to one."""

    topic = Topic.TICKS

    def open(self) -> None:
        self._detections = {each: _PartitionDetection(self.context, each) for each in self.partitions}
        self._feeds = FeedMonitor(self.context) if self.is_leader else None

    def process(self, deliveries: Sequence[Delivery[Watermark]]) -> None:
        for partition, _, watermark in deliveries:
            self._detections[partition].clock.update(watermark)
        if self._feeds:
            for _, arrival_ms, watermark in {each.body.source: each for each in deliveries}.values():
                self._feeds.update(watermark, arrival_ms)
        for partition in {delivery.partition for delivery in deliveries}:
            self._detections[partition].save()

    def on_timer(self) -> None:
        # After an outage of Kafka, producers get the usual lateness to send what they have held back.
        if self.context.liveness.has_held_for(self.context.config.alerts.lateness_seconds, time.monotonic()):
            for detection in self._detections.values():
                detection.step()
            if self._feeds:
                self._feeds.on_timer()
