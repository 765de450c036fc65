"""Reports a network as down when its feed has stopped, which the feed itself can't do."""

from msgspec.structs import replace

from agents.stage import Context
from goodword.domain.alerts import Notice
from goodword.domain.clock import now_ms
from goodword.domain.identities import digest
from goodword.domain.sources import Heartbeat, SourceHealth, Watermark
from goodword.domain.times import DAY_MS, MINUTE_MS
from goodword.pipeline.commit import commit
from streams.barrier import Barrier
from streams.topics import Topic

_GRACE_MS = 2 * MINUTE_MS
# By then it was taken out of the feed on purpose.
_GIVEN_UP_MS = 7 * DAY_MS


class FeedMonitor:
    """Tracks each network's heartbeat. A cluster has one. A call that fails can be made again."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._beats = {beat.key: beat for beat in context.store.heartbeats.all()}
        self._barrier: Barrier | None = None

    def update(self, watermark: Watermark, arrival_ms: int) -> None:
        for network in watermark.networks:
            last = self._beats.get(network)
            if last and arrival_ms <= last.time_ms:
                continue
            # A new feed reports on its networks itself. One that was only cut off sees no reason to.
            if last and last.missed and last.feed == watermark.source:
                self._report(SourceHealth(key=network, time_ms=arrival_ms, state="reading", replay=False))
            self._save(Heartbeat(key=network, time_ms=arrival_ms, feed=watermark.source))

    def on_timer(self) -> None:
        overdue = [
            beat
            for beat in self._beats.values()
            if now_ms() - beat.time_ms >= (_GIVEN_UP_MS if beat.missed else _GRACE_MS)
        ]
        if not overdue:
            self._barrier = None
            return
        # The silence may be our own delay in reading the watermarks.
        self._barrier = self._barrier or Barrier(self._context.admin, [Topic.TICKS])
        if self._barrier.passed():
            self._barrier = None
            for beat in overdue:
                (self._give_up if beat.missed else self._miss)(beat)

    def _miss(self, beat: Heartbeat) -> None:
        down = SourceHealth(key=beat.key, time_ms=beat.time_ms, state="down", replay=False)
        self._report(replace(down, reason="its feed has stopped"))
        self._save(replace(beat, missed=True))

    def _give_up(self, beat: Heartbeat) -> None:
        ended = SourceHealth(key=beat.key, time_ms=beat.time_ms, state="ended", replay=False)
        self._context.announce(commit(self._context.store, [ended], [beat]))
        del self._beats[beat.key]

    def _report(self, health: SourceHealth) -> None:
        notice = Notice(
            key=digest("feed", health.key, health.time_ms, health.state),
            time_ms=now_ms(),
            change="opened" if health.state == "down" else "resolved",
            source=health.key,
        )
        self._context.announce(commit(self._context.store, [health, notice]))

    def _save(self, beat: Heartbeat) -> None:
        self._context.store.write([beat])
        self._beats[beat.key] = beat
