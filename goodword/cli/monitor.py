"""The way of running on one machine: each batch is analysed, stored and judged in turn."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence

from goodword.config import Config
from goodword.domain.clock import now_ms
from goodword.domain.commands import Command
from goodword.domain.posts import Outcome
from goodword.domain.records import Record
from goodword.domain.retry import retry_forever
from goodword.domain.times import MINUTE_MS
from goodword.incidents.service import DetectionService
from goodword.nlp.model import Model
from goodword.pipeline.analyse import Analyser
from goodword.pipeline.commands import apply
from goodword.pipeline.commit import commit
from goodword.pipeline.erase import withdraw
from goodword.pipeline.metrics import BATCH_SECONDS, count_inputs
from goodword.pipeline.retention import Retention
from goodword.pipeline.scores import ScoreWriter
from goodword.sources.batch import Batch
from goodword.store.base import Store

_FLUSH_SECONDS = 5


class Monitor:
    """Takes batches through the pipeline. `announce` is told of records once they are stored.

    Several threads may call it. A file needs no cursor: one that is read again after a crash skips the posts
    that are stored, and detection carries on from the last minute that it closed.
    """

    def __init__(
        self, store: Store, model: Model, config: Config, announce: Callable[[Sequence[Record]], None]
    ) -> None:
        self._store, self._publish = store, announce
        self._analyser = Analyser(store, model, config)
        self.detection = DetectionService(store, config)
        self.scores, self._retention = ScoreWriter(store), Retention(store, config)
        # A crash may have lost changes that were noted and not yet written.
        retry_forever(self.scores.rebuild)
        self.outcomes: Counter[Outcome] = Counter()
        self._closed_minute = 0
        self._taking = threading.Lock()

    def take(self, batch: Batch) -> None:
        with self._taking:
            if batch.inputs or batch.news or batch.cursors:
                with BATCH_SECONDS.labels("analysis").time():
                    retry_forever(lambda: self._store_batch(batch))
            if batch.until_ms // MINUTE_MS > self._closed_minute:
                with BATCH_SECONDS.labels("detection").time():
                    retry_forever(lambda: self._detect(batch.until_ms))
            # A source's news marks its start and its end, after which no batch may come.
            retry_forever(lambda: self.scores.flush(None if batch.news else _FLUSH_SECONDS))
            retry_forever(self._retention.run_if_due)

    def apply(self, command: Command) -> None:
        """Apply a command at once, waiting for no batch."""
        self._announce(apply(self._store, command))

    def _store_batch(self, batch: Batch) -> None:
        self._announce(withdraw(self._store, batch.posts, self._analyser.is_ours, now_ms()))
        found = self._analyser.analyse(batch.posts, now_ms())
        news = commit(
            self._store, [*found.mentions, *found.threads, *batch.dead_letters, *batch.news], found.joined
        )
        self._store.write(batch.cursors)
        found.outcomes.update({"rejected": len(batch.dead_letters), **batch.skipped})
        self.outcomes += found.outcomes
        count_inputs(found.outcomes)
        self._announce(news)

    def _detect(self, until_ms: int) -> None:
        alerts = self.detection.advance(self._store.brands(), until_ms, now_ms())
        self._closed_minute = until_ms // MINUTE_MS
        self._announce(alerts)

    def _announce(self, records: Sequence[Record]) -> None:
        if records:
            self.scores.note(records)
            self._publish(records)
