"""The way of running on one machine: each batch is analysed, stored and judged in turn."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence

from goodword import metrics
from goodword.alerts.sentry import Sentry
from goodword.amendments import Amended, amend, note_replies
from goodword.analysis.model import Model
from goodword.backoff import patiently
from goodword.config import Config
from goodword.controls import Amend, amend_mention
from goodword.erasures import drop_void
from goodword.intake import Intake
from goodword.records import Fate, Record
from goodword.retention import expire_old_records
from goodword.rollups.snapshots import Snapshots
from goodword.sources.batch import Batch
from goodword.store.base import Store
from goodword.times import HOUR_MS, MINUTE_MS, now_ms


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
        self._intake = Intake(store, model, config)
        self.sentry = Sentry(store, config)
        self._closed_minute = 0
        self._expired_ms = 0
        # Only Kibana needs scores written down.
        self._snapshots = Snapshots(store) if config.elasticsearch.url else None
        if self._snapshots:
            # A crash may have lost changes that were noted and not yet written.
            patiently(self._snapshots.rebuild_all)
        self.fates: Counter[Fate] = Counter()
        self._turn = threading.Lock()

    def take(self, batch: Batch) -> None:
        with self._turn:
            self._take(batch)

    def _take(self, batch: Batch) -> None:
        if batch.inputs or batch.news or batch.cursors:
            with metrics.BATCH_SECONDS.labels("analysis").time():
                patiently(lambda: self._keep(batch))
        if batch.until_ms // MINUTE_MS > self._closed_minute:
            with metrics.BATCH_SECONDS.labels("detection").time():
                patiently(lambda: self._detect(batch.until_ms))
        if self._snapshots:
            # A source's news marks its start and its end, after which no batch may come.
            patiently(self._snapshots.flush if batch.news else self._snapshots.flush_if_due)
        if now_ms() - self._expired_ms > HOUR_MS:
            patiently(lambda: expire_old_records(self._store, self._config, now_ms()))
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
        outcome.fates.update({"rejected": len(batch.dead_letters), **batch.skipped})
        self.fates += outcome.fates
        for fate, count in outcome.fates.items():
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
        alerts = self.sentry.advance(self._store.brands(), until_ms, now_ms())
        self._closed_minute = until_ms // MINUTE_MS
        if alerts:
            self._announce(alerts)
