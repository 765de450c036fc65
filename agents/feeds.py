"""Reports a network as down when its feed has stopped, which the feed itself can't do."""

from msgspec.structs import replace

from agents.announcing import announce
from agents.stage import Context
from goodword.domain.alerts import Notice
from goodword.domain.clock import now_ms
from goodword.domain.identities import digest
from goodword.domain.sources import Heartbeat, SourceHealth, Watermark
from goodword.domain.times import DAY_MS, MINUTE_MS
from streams.barrier import Barrier
from streams.topics import Topic

_GRACE_MS = 2 * MINUTE_MS
# By then it was taken out of the feed on purpose.
_GIVEN_UP_MS = 7 * DAY_MS


class FeedWatch:
    """One for a cluster. Each call may be made again after a failure."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._beats = {beat.key: beat for beat in context.store.heartbeats.all()}
        self._watermarks_heard: Barrier | None = None

    def hear(self, watermark: Watermark, arrival_ms: int) -> None:
        for network in watermark.networks:
            last = self._beats.get(network)
            if last and arrival_ms <= last.time_ms:
                continue
            beat = Heartbeat(key=network, time_ms=arrival_ms, feed=watermark.source)
            # A new feed reports on its networks itself. One that was only cut off sees no reason to.
            if last and last.missed and last.feed == beat.feed:
                self._report(
                    beat, SourceHealth(key=network, time_ms=arrival_ms, state="reading", replay=False)
                )
            self._save(beat)

    def tend(self) -> None:
        overdue = [
            beat
            for beat in self._beats.values()
            if now_ms() - beat.time_ms >= (_GIVEN_UP_MS if beat.missed else _GRACE_MS)
        ]
        if not overdue:
            self._watermarks_heard = None
            return
        # The silence may be our own delay in reading the watermarks.
        self._watermarks_heard = self._watermarks_heard or Barrier(self._context.admin, [Topic.TICKS])
        if self._watermarks_heard.passed():
            self._watermarks_heard = None
            for beat in overdue:
                (self._give_up if beat.missed else self._miss)(beat)

    def _miss(self, beat: Heartbeat) -> None:
        reason = "its feed has stopped"
        self._report(
            beat, SourceHealth(key=beat.key, time_ms=beat.time_ms, state="down", replay=False, reason=reason)
        )
        self._save(replace(beat, missed=True))

    def _give_up(self, beat: Heartbeat) -> None:
        ended = SourceHealth(key=beat.key, time_ms=beat.time_ms, state="ended", replay=False)
        self._context.store.write([ended], [beat])
        del self._beats[beat.key]
        announce(self._context, [ended])

    def _report(self, beat: Heartbeat, health: SourceHealth) -> None:
        notice = Notice(
            key=digest("feed", beat.key, beat.time_ms, health.state),
            time_ms=now_ms(),
            change="opened" if health.state == "down" else "resolved",
            source=beat.key,
        )
        self._context.store.write([health, notice])
        announce(self._context, [health])

    def _save(self, beat: Heartbeat) -> None:
        self._context.store.write([beat])
        self._beats[beat.key] = beat
