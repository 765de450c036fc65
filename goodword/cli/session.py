"""One run of the monitor from the command line: its parts started, fed, reported on and stopped."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

from msgspec.structs import replace

from goodword.alerts.delivery.courier import Courier
from goodword.analysis.model import open_model
from goodword.claims import open_alone
from goodword.cli.output import progress_bar, summary
from goodword.config import Config
from goodword.controls import Amend, Handle, handle
from goodword.monitor import Monitor
from goodword.records import Cursor, Mention, Record, SourceHealth
from goodword.rollups.upkeep import leave_settled
from goodword.sources.batch import Batch
from goodword.sources.feed import Feed
from goodword.store.base import Store
from goodword.times import now_ms

log = logging.getLogger(__name__)

_START_UP_S = 60


def _serve_wall(
    store: Store, config: Config, accept: Callable[[Batch], None], started: Future[Monitor], stack: ExitStack
) -> tuple[Callable[[Sequence[Record]], None], Config]:
    """Gives the way to publish, and the settings with the port that was bound, since 0 means any."""
    from goodword.wall.server import Wall

    def apply(control: Handle | Amend) -> None:
        if isinstance(control, Amend):
            started.result(_START_UP_S).amend(control)
        else:
            wall.publish(handle(store, control))

    wall = Wall(store, config, apply, accept)
    stack.enter_context(wall)
    log.info("The wall is at %s", wall.url)
    return wall.publish, replace(config, wall=replace(config.wall, port=urlsplit(wall.url).port))


def _drain(feed: Feed, monitor: Monitor, store: Store) -> None:
    try:
        with progress_bar() as progress:
            for batch in feed.batches({cursor.key: cursor.value for cursor in store.scan(Cursor)}):
                monitor.take(batch)
                if feed.replay:
                    progress.total = feed.replay.rows
                    feed.replay.hurry = bool(monitor.fates["repeated"] and not monitor.fates["stored"])
                progress.update(batch.inputs)
    finally:
        if monitor.fates:
            alerts = monitor.sentry.alerts_opened
            log.info("%s; %s", summary(monitor.fates), "1 alert" if alerts == 1 else f"{alerts:,} alerts")
        if monitor.fates["rejected"]:
            log.info("`goodword export dead-letters` lists the rejected rows, with their lines and reasons")


def run_monitor(feed: Feed, config: Config, once: bool, serve: bool) -> None:
    # The wall is up before the model is.
    started: Future[Monitor] = Future()

    def accept(batch: Batch) -> None:
        started.result(_START_UP_S).take(batch)
        feed.pushed.hear(batch.posts, now_ms())

    with ExitStack() as stack:
        store = stack.enter_context(open_alone(config, "watch"))
        config = config.spelt_as(store.brands())
        # What an earlier run said of its sources is no longer true.
        store.write([], list(store.scan(SourceHealth)))
        publish, config = _serve_wall(store, config, accept, started, stack) if serve else (None, config)
        courier = stack.enter_context(Courier(store, config))

        def announce(records: Sequence[Record]) -> None:
            if publish:
                publish(records)
            if not all(isinstance(record, Mention) for record in records):
                courier.wake()

        started.set_result(monitor := Monitor(store, open_model(config), config, announce))
        if once:
            _drain(feed, monitor, store)
            leave_settled(store)
            return
        # Being stopped is how a monitor ends, and no failure for a service manager to report.
        with suppress(KeyboardInterrupt):
            _drain(feed, monitor, store)
            log.info("Still serving the wall. Press Ctrl-C to stop")
            while True:
                time.sleep(1)
                monitor.take(Batch(until_ms=feed.pushed.until_ms(now_ms())))
