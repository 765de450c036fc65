"""The `volume_surge` detector: more people, of any sentiment, than the brand's usual peaks."""

import math
import statistics

import msgspec

from goodword.detection.counts import Counts, Episode, Signal
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS

# Real volume is heavy-tailed, and each brand's tail is its own. So the threshold is a multiple of
# its median daily peak: one for a window of minutes, and one for a window of hours.
_SHORT_MEMORY_MS, _SHORT_LIFT = 10 * MINUTE_MS, 2.7
_LONG_MEMORY_MS, _LONG_LIFT = 3 * HOUR_MS, 1.35
_DAYS_KEPT = 14
# A surge smaller than a recent one is suppressed, up to a point.
_DAILY_RECORD_DECAY = 0.5 ** (1 / 7)
_MAX_RECORD_TO_THRESHOLD = 4.0
# It must also be high for the hour, by more than chance.
_MIN_RATIO, _MIN_DEVIATIONS, _MIN_EXTRA_PEOPLE = 1.6, 4.0, 15.0
# In a busy brand's small hours, this ratio is a surge though it stays under the daily peak.
_OFF_PEAK_RATIO, _OFF_PEAK_PEOPLE = 4.0, 150.0
_CRITICAL_TO_THRESHOLD = 4.0
_COOLDOWN_MS = 3 * HOUR_MS


class PeakWindow(msgspec.Struct):
    """An exponentially decaying count of people, with its peak on each recent day."""

    memory_ms: int
    lift: float
    observed: float = 0.0
    expected: float = 0.0
    peak_today: float = 0.0
    daily_peaks: list[float] = []
    usual_peak: float = 0.0
    record: float = 0.0

    def add(self, elapsed_ms: int, observed: float, expected: float) -> float:
        """Add an interval. Return the count as a multiple of the threshold, or 0 if it can't be a surge."""
        kept = math.exp(-elapsed_ms / self.memory_ms)
        count = self.observed = self.observed * kept + observed
        usual = self.expected = self.expected * kept + expected
        if count > self.peak_today:
            self.peak_today = count
        if count < _MIN_RATIO * usual + _MIN_EXTRA_PEOPLE or not self.usual_peak:
            return 0.0
        threshold = min(self.lift * self.usual_peak, _OFF_PEAK_RATIO * usual + _OFF_PEAK_PEOPLE)
        threshold *= max(1.0, min(self.record / (self.lift * self.usual_peak), _MAX_RECORD_TO_THRESHOLD))
        chance = _MIN_RATIO * usual + _MIN_DEVIATIONS * math.sqrt(usual) + _MIN_EXTRA_PEOPLE
        return count / max(threshold, chance)

    def end_day(self) -> None:
        self.daily_peaks = [*self.daily_peaks[1 - _DAYS_KEPT :], round(self.peak_today, 2)]
        self.usual_peak = statistics.median(self.daily_peaks)
        self.peak_today = 0.0
        self.record *= _DAILY_RECORD_DECAY

    def note_record(self) -> None:
        self.record = max(self.record, self.peak_today, *self.daily_peaks[-1:])

    def accept_level(self) -> None:
        """Forget the days before a lasting rise."""
        self.daily_peaks = self.daily_peaks[-1:]
        self.usual_peak = self.daily_peaks[0]


def _windows() -> tuple[PeakWindow, PeakWindow]:
    return PeakWindow(_SHORT_MEMORY_MS, _SHORT_LIFT), PeakWindow(_LONG_MEMORY_MS, _LONG_LIFT)


class Surge(msgspec.Struct):
    """A threshold test on two windows. It needs one whole day first, to have seen a daily peak."""

    episode: Episode = msgspec.field(default_factory=Episode)
    windows: tuple[PeakWindow, PeakWindow] = msgspec.field(default_factory=_windows)
    observed_today_ms: int = 0
    excess: float = 0.0  # a CUSUM, whose last zero is the onset
    last_anomalous_ms: int = 0

    @property
    def ready(self) -> bool:
        return bool(self.windows[0].daily_peaks)

    def step(self, counts: Counts, total: float, expected: float, sensitivity: float) -> Signal | None:
        """Process an interval, of whose people `total` are new rather than a source's backlog."""
        short, long = self.windows
        ratio = max(short.add(counts.width_ms, total, expected), long.add(counts.width_ms, total, expected))
        self.observed_today_ms += counts.width_ms
        if self.observed_today_ms >= DAY_MS:
            self.observed_today_ms = 0
            short.end_day()
            long.end_day()

        episode, now_ms = self.episode, counts.start_ms
        if not episode.severity and not self.excess:
            episode.restart(now_ms)
        episode.add(counts.end_ms, counts.total, expected)
        self.excess = max(0.0, self.excess + total - _MIN_RATIO * expected)
        if ratio and total > expected and ratio * math.sqrt(sensitivity) > 1:
            self.last_anomalous_ms = now_ms
            critical = ratio > _CRITICAL_TO_THRESHOLD
            if not episode.severity and self.excess:
                return episode.open("volume_surge", now_ms, "critical" if critical else "warning")
            if episode.severity == "warning" and critical:
                return episode.escalate("volume_surge", now_ms)
        elif episode.severity and now_ms - self.last_anomalous_ms >= _COOLDOWN_MS:
            return self.resolve(now_ms)
        return None

    def skip(self, elapsed_ms: int) -> None:
        """Advance over a gap in the data."""
        for window in self.windows:
            window.add(elapsed_ms, 0.0, 0.0)
        self.excess = 0.0

    def resolve(self, at_ms: int) -> Signal:
        for window in self.windows:
            window.note_record()
            if self.last_anomalous_ms - self.episode.opened_ms >= 2 * DAY_MS:
                window.accept_level()
        self.excess = 0.0
        return self.episode.resolve("volume_surge", at_ms)
