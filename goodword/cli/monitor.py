"""The way of running on one machine: each batch is analysed, stored and judged in turn."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence

from goodword.config import Config
from goodword.domain.clock import now_ms
from goodword.domain.posts import Outcome
from goodword.domain.records import Record
from goodword.domain.retry import retry_forever
from goodword.domain.times import HOUR_MS, MINUTE_MS
from goodword.incidents.service import DetectionService
from goodword.nlp.model import Model
from goodword.pipeline import metrics
from goodword.pipeline.amendments import Amended, amend, note_replies
from goodword.pipeline.analyse import Analyser
from goodword.pipeline.commands import Amend, amend_mention
from goodword.pipeline.erase import drop_void
from goodword.pipeline.retention import expire_old_records
from goodword.pipeline.snapshots import Snapshots
from goodword.sources.batch import Batch
from goodword.store.base import Store


class Monitor:
    """`announce` is told of records once they are stored.

    Several threads may call it. A file needs no cursor: one that is read again after a crash skips the posts
    that are stored, and detection carries on from the last minute that it closed.
    """

    def __init__(
        self, store: Store, model: Model, config: Config, announce: Callable[[Sequence[Record]], None]
    ) -> None:
        self._store = store
        self._config = config
        self._announce = announce
        self._intake = Analyser(store, model, config)
        self.detection = DetectionService(store, config)
        self._closed_minute = 0
        self._expired_ms = 0
        # Only Kibana needs scores written down.
        self._snapshots = Snapshots(store) if config.elasticsearch.url else None
        if self._snapshots:
            # A crash may have lost changes that were noted and not yet written.
            retry_forever(self._snapshots.rebuild_all)
        self.outcomes: Counter[Outcome] = Counter()
        self._turn = threading.Lock()

    def take(self, batch: Batch) -> None:
        with self._turn:
            self._take(batch)

    def _take(self, batch: Batch) -> None:
        if batch.inputs or batch.news or batch.cursors:
            with metrics.BATCH_SECONDS.labels("analysis").time():
                retry_forever(lambda: self._keep(batch))
        if batch.until_ms // MINUTE_MS > self._closed_minute:
            with metrics.BATCH_SECONDS.labels("detection").time():
                retry_forever(lambda: self._detect(batch.until_ms))
        if self._snapshots:
            # A source's news marks its start and its end, after which no batch may come.
            retry_forever(self._snapshots.flush if batch.news else self._snapshots.flush_if_due)
        if now_ms() - self._expired_ms > HOUR_MS:
            retry_forever(lambda: expire_old_records(self._store, self._config, now_ms()))
            self._expired_ms = now_ms()

    def _keep(self, batch: Batch) -> None:
        removed = self._intake.withdraw(batch.posts, now_ms())
        self._tell(Amended(removed=removed))
        outcome = self._intake.take(batch.posts, now_ms())
        self._store.write(
            [*outcome.mentions, *outcome.threads, *batch.dead_letters, *batch.news], outcome.answered
        )
        threads, mentions = drop_void(self._store, outcome.threads), drop_void(self._store, outcome.mentions)
        amended = [amend(self._store, mentions), note_replies(self._store, threads)]
        self._store.write(batch.cursors)
        outcome.outcomes.update({"rejected": len(batch.dead_letters), **batch.skipped})
        self.outcomes += outcome.outcomes
        for fate, count in outcome.outcomes.items():
            metrics.INPUTS.labels(fate).inc(count)
        if self._snapshots:
            self._snapshots.note(mentions)
        self._announce([*mentions, *batch.news])
        for each in amended:
            self._tell(each)

    def amend(self, control: Amend) -> None:
        """It waits for no batch."""
        self._tell(amend_mention(self._store, control))

    def _tell(self, amended: Amended) -> None:
        if news := amended.news:
            if self._snapshots:
                self._snapshots.note([*amended.changed, *amended.removed])
            self._announce(news)

    def _detect(self, until_ms: int) -> None:
        alerts = self.detection.advance(self._store.brands(), until_ms, now_ms())
        self._closed_minute = until_ms // MINUTE_MS
        if alerts:
            self._announce(alerts)
