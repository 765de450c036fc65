"""`volume_surge`: more people, of any mood, than this brand's busiest times usually bring."""

import math
import statistics

import msgspec

from goodword.detection.counts import Counts, Episode, Signal
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS

# Real volume is heavy-tailed, and each brand's tail is its own. So the bar is a multiple of the brand's
# median daily peak: one for a burst of minutes, and one for a swell of hours.
_BURST_MEMORY_MS, _BURST_LIFT = 10 * MINUTE_MS, 2.7
_SWELL_MEMORY_MS, _SWELL_LIFT = 3 * HOUR_MS, 1.35
_DAYS_KEPT = 14
# A surge smaller than a recent one is old news, up to a point.
_RECORD_KEPT_A_DAY = 0.5 ** (1 / 7)
_MAX_RECORD_TO_BAR = 4.0
# It must also be high for the hour, by more than chance.
_MIN_RATIO, _MIN_DEVIATIONS, _MIN_EXTRA_PEOPLE = 1.6, 4.0, 15.0
# In a busy brand's small hours, this ratio is a surge though it stays under the daily peak.
_OFF_PEAK_RATIO, _OFF_PEAK_PEOPLE = 4.0, 150.0
_CRITICAL_TO_BAR = 4.0
_CALM_MS = 3 * HOUR_MS


class Gauge(msgspec.Struct):
    """The people in one fading window, and the most that it has held on each recent day."""

    memory_ms: int
    lift: float
    observed: float = 0.0
    expected: float = 0.0
    peak_today: float = 0.0
    daily_peaks: list[float] = []
    usual_peak: float = 0.0
    record: float = 0.0

    def add(self, elapsed_ms: int, observed: float, expected: float) -> float:
        """Return the window's count as a multiple of the bar for a surge, or 0 where it can't be one."""
        kept = math.exp(-elapsed_ms / self.memory_ms)
        count = self.observed = self.observed * kept + observed
        usual = self.expected = self.expected * kept + expected
        if count > self.peak_today:
            self.peak_today = count
        if count < _MIN_RATIO * usual + _MIN_EXTRA_PEOPLE or not self.usual_peak:
            return 0.0
        bar = min(self.lift * self.usual_peak, _OFF_PEAK_RATIO * usual + _OFF_PEAK_PEOPLE)
        bar *= max(1.0, min(self.record / (self.lift * self.usual_peak), _MAX_RECORD_TO_BAR))
        chance = _MIN_RATIO * usual + _MIN_DEVIATIONS * math.sqrt(usual) + _MIN_EXTRA_PEOPLE
        return count / max(bar, chance)

    def end_day(self) -> None:
        self.daily_peaks = [*self.daily_peaks[1 - _DAYS_KEPT :], round(self.peak_today, 2)]
        self.usual_peak = statistics.median(self.daily_peaks)
        self.peak_today = 0.0
        self.record *= _RECORD_KEPT_A_DAY

    def note_record(self) -> None:
        self.record = max(self.record, self.peak_today, *self.daily_peaks[-1:])

    def accept_level(self) -> None:
        """Forget the days before a lasting rise."""
        self.daily_peaks = self.daily_peaks[-1:]
        self.usual_peak = self.daily_peaks[0]


def _gauges() -> tuple[Gauge, Gauge]:
    return Gauge(_BURST_MEMORY_MS, _BURST_LIFT), Gauge(_SWELL_MEMORY_MS, _SWELL_LIFT)


class Surge(msgspec.Struct):
    """Opens when either gauge passes its bar. It needs one whole day first, to have seen a daily peak."""

    episode: Episode = msgspec.field(default_factory=Episode)
    gauges: tuple[Gauge, Gauge] = msgspec.field(default_factory=_gauges)
    watched_today_ms: int = 0
    excess: float = 0.0  # a CUSUM, whose last zero is the onset
    loud_ms: int = 0  # when a gauge was last over its bar

    @property
    def ready(self) -> bool:
        return bool(self.gauges[0].daily_peaks)

    def step(self, counts: Counts, total: float, expected: float, sensitivity: float) -> Signal | None:
        """Take an interval, of whose people `total` are new rather than a source's backlog."""
        burst, swell = self.gauges
        height = max(burst.add(counts.width_ms, total, expected), swell.add(counts.width_ms, total, expected))
        self.watched_today_ms += counts.width_ms
        if self.watched_today_ms >= DAY_MS:
            self.watched_today_ms = 0
            burst.end_day()
            swell.end_day()

        episode, now_ms = self.episode, counts.start_ms
        if not episode.severity and not self.excess:
            episode.restart(now_ms)
        episode.add(counts.end_ms, counts.total, expected)
        self.excess = max(0.0, self.excess + total - _MIN_RATIO * expected)
        if height and total > expected and height * math.sqrt(sensitivity) > 1:
            self.loud_ms = now_ms
            grave = height > _CRITICAL_TO_BAR
            if not episode.severity and self.excess:
                return episode.open("volume_surge", now_ms, "critical" if grave else "warning")
            if episode.severity == "warning" and grave:
                return episode.escalate("volume_surge", now_ms)
        elif episode.severity and now_ms - self.loud_ms >= _CALM_MS:
            return self.resolve(now_ms)
        return None

    def skip(self, elapsed_ms: int) -> None:
        """Let time pass unwatched."""
        for gauge in self.gauges:
            gauge.add(elapsed_ms, 0.0, 0.0)
        self.excess = 0.0

    def resolve(self, at_ms: int) -> Signal:
        for gauge in self.gauges:
            gauge.note_record()
            if self.loud_ms - self.episode.opened_ms >= 2 * DAY_MS:
                gauge.accept_level()
        self.excess = 0.0
        return self.episode.resolve("volume_surge", at_ms)
