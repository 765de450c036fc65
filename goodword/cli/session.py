"""One run of the monitor from the command line: its parts started, fed, reported on and stopped."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

from msgspec.structs import replace

from goodword.analytics.view import View
from goodword.cli.monitor import Monitor
from goodword.cli.output import progress_bar, summary
from goodword.config import Config
from goodword.domain.clock import now_ms
from goodword.domain.mentions import Mention
from goodword.domain.records import Record
from goodword.domain.sources import API, SourceHealth
from goodword.domain.times import DAY_MS
from goodword.nlp.loading import open_model
from goodword.notify.dispatcher import Dispatcher
from goodword.sources.batch import Batch
from goodword.sources.feed import Feed
from goodword.store.base import Store
from goodword.store.brands import with_brand_ids
from goodword.store.leases import open_alone

log = logging.getLogger(__name__)

_START_UP_S = 60
# A wall with no source shows an archive whose newest post is older than this as the replay that it was.
_ARCHIVE_MS = 30 * DAY_MS


def _serve_wall(
    store: Store, config: Config, accept: Callable[[Batch], None], started: Future[Monitor], stack: ExitStack
) -> tuple[Callable[[Sequence[Record]], None], Config]:
    """Gives the way to publish, and the settings with the port that was bound, since 0 means any."""
    from goodword.web.server import Wall

    wall = Wall(store, config, lambda command: started.result(_START_UP_S).apply(command), accept)
    stack.enter_context(wall)
    log.info("The wall is at %s", wall.url)
    return wall.publish, replace(config, wall=replace(config.wall, port=urlsplit(wall.url).port))


def _drain(feed: Feed, monitor: Monitor, store: Store) -> None:
    try:
        with progress_bar() as progress:
            for batch in feed.batches({cursor.key: cursor.value for cursor in store.cursors.all()}):
                monitor.take(batch)
                if feed.replay:
                    progress.total = feed.replay.rows
                    feed.replay.skip_pacing = bool(
                        monitor.outcomes["repeated"] and not monitor.outcomes["stored"]
                    )
                progress.update(batch.inputs)
    finally:
        if monitor.outcomes:
            alerts = monitor.detection.alerts_opened
            log.info("%s; %s", summary(monitor.outcomes), "1 alert" if alerts == 1 else f"{alerts:,} alerts")
        if monitor.outcomes["rejected"]:
            log.info("`goodword export dead-letters` lists the rejected rows, with their lines and reasons")


def _reset_health(store: Store, feed: Feed) -> list[SourceHealth]:
    """Drop what an earlier run said of its sources. Returns the API's health, if that must await a post."""
    view, api = View(store), SourceHealth(key=API, time_ms=now_ms(), state="reading", replay=False)
    if feed.has_sources:
        store.write([], view.sources)
    elif view.is_replay and view.newest_ms < now_ms() - _ARCHIVE_MS:
        return [api]
    else:
        store.write([api], [each for each in view.sources if each.key != API])
    return []


def run_monitor(feed: Feed, config: Config, once: bool, serve: bool) -> None:
    # The wall is up before the model is.
    started: Future[Monitor] = Future()

    def accept(batch: Batch) -> None:
        # The first post that is pushed makes a wall with no source live.
        started.result(_START_UP_S).take(batch._replace(news=[*unannounced]))
        unannounced.clear()
        feed.pushed.observe(batch.posts, now_ms())

    with ExitStack() as stack:
        store = stack.enter_context(open_alone(config, "watch"))
        config = with_brand_ids(store, config)
        unannounced = _reset_health(store, feed)
        publish, config = _serve_wall(store, config, accept, started, stack) if serve else (None, config)
        dispatcher = stack.enter_context(Dispatcher(store, config))

        def announce(records: Sequence[Record]) -> None:
            if publish:
                publish(records)
            if not all(isinstance(record, Mention) for record in records):
                dispatcher.wake()

        started.set_result(monitor := Monitor(store, open_model(config), config, announce))
        if once:
            _drain(feed, monitor, store)
            monitor.scores.flush()
            store.tidy()
            return
        # Being stopped is how a monitor ends, and no failure for a service manager to report.
        with suppress(KeyboardInterrupt):
            _drain(feed, monitor, store)
            log.info("Still serving the wall. Press Ctrl-C to stop")
            while True:
                time.sleep(1)
                monitor.take(Batch(until_ms=feed.pushed.until_ms(now_ms())))
