"""The three count detectors, stepped together: intervals go in, signals come out."""

import msgspec

from goodword.detection.baseline import Baseline
from goodword.detection.counts import Counts, Extent, Kind, Signal
from goodword.detection.dip import Dip
from goodword.detection.outage import Outage
from goodword.detection.spike import Spike
from goodword.detection.surge import Surge
from goodword.domain.times import DAY_MS, HOUR_MS

# After this long without data, nothing is known of an open spike or surge. A dip outlasts a lost night.
_LONG_GAP_MS = 6 * HOUR_MS
_LONG_GAP_FOR_DIP_MS = DAY_MS


class Detectors(msgspec.Struct):
    """One brand's baseline and count detectors. The state is bounded, and round-trips through JSON."""

    baseline: Baseline = msgspec.field(default_factory=Baseline)
    outage: Outage = msgspec.field(default_factory=Outage)
    spike: Spike = msgspec.field(default_factory=Spike)
    dip: Dip = msgspec.field(default_factory=Dip)
    surge: Surge = msgspec.field(default_factory=Surge)
    observed_until_ms: int = 0
    stepped_until_ms: int | None = None  # further on, while the source seems to be down
    spike_age_ms: int | None = None  # of a spike that has touched the current hour

    @property
    def learning(self) -> bool:
        """Whether the spike detector is still warming up."""
        return self.spike.learning

    def extent(self, kind: Kind) -> Extent:
        """Return the extent of the open incident of this kind."""
        if kind == "negative_spike":
            return self.spike.episode.extent
        return (self.dip if kind == "reputation_dip" else self.surge).episode.extent

    def step(self, counts: Counts, sensitivity: float = 1.0) -> list[Signal]:
        """Process the next interval, and return the signals that it caused.

        Intervals come in time order, empty ones included. A gap between two is not learned from and raises
        nothing, and a long one resolves what was open. So does a silence too long to be chance.
        Each incident is opened once, escalated at most once and resolved once. A higher `sensitivity`,
        which must be above 0, alerts sooner.
        """
        baseline, now_ms = self.baseline, counts.start_ms
        signals: list[Signal] = []
        if self.stepped_until_ms is not None and now_ms > self.stepped_until_ms:
            self.outage.note_silence(now_ms - self.stepped_until_ms, baseline.people_per_hour)
            self._skip(now_ms - self.stepped_until_ms, now_ms, signals)
        self.stepped_until_ms = counts.end_ms
        if now_ms // HOUR_MS != baseline.hour:
            self._roll_hour(now_ms, sensitivity, signals)

        expected = baseline.people_per_hour * counts.width_ms / HOUR_MS
        total = 0.0
        if counts.total:
            total = self.outage.discount_catch_up(now_ms, counts.total, expected)
        elif self.outage.note_silence(counts.width_ms, baseline.people_per_hour):
            self._skip(counts.width_ms, now_ms, signals)
            return signals
        self.observed_until_ms = self.stepped_until_ms
        baseline.this_hour.add(counts.width_ms, total, counts.scored, counts.negative)

        if baseline.negative_rate and (signal := self.spike.step(counts, total, baseline, sensitivity)):
            signals.append(signal)
        if self.spike.episode.severity:
            self.spike_age_ms = now_ms - self.spike.episode.opened_ms
        if baseline.volume and (signal := self.surge.step(counts, total, expected, sensitivity)):
            signals.append(signal)
        return signals

    def _roll_hour(self, now_ms: int, sensitivity: float, signals: list[Signal]) -> None:
        baseline, seen = self.baseline, self.baseline.this_hour
        start_ms = baseline.hour * HOUR_MS
        if (
            baseline.negative_rate
            and seen.scored
            and self.spike_age_ms is None
            and now_ms == self.observed_until_ms
        ):
            seasonal = baseline.log_odds - baseline.negative_rate.level
            if signal := self.dip.step_hour(start_ms, now_ms, seen, seasonal, baseline.log_odds, sensitivity):
                signals.append(signal)
        baseline.learn_hour(self.spike_age_ms)
        self.spike_age_ms = None
        if baseline.negative_rate and self.spike.has_lasted(now_ms):
            change = self.spike.lasting_change()
            baseline.negative_rate.shift(change)
            self.dip.shift(change)
            signals.append(self.spike.resolve(now_ms))
        baseline.begin_hour(now_ms // HOUR_MS)

    def _skip(self, elapsed_ms: int, now_ms: int, signals: list[Signal]) -> None:
        self.spike.skip(elapsed_ms)
        self.surge.skip(elapsed_ms)
        gap_ms = now_ms - self.observed_until_ms
        if gap_ms >= _LONG_GAP_MS:
            signals.extend(part.resolve(now_ms) for part in (self.spike, self.surge) if part.episode.severity)
        if gap_ms >= _LONG_GAP_FOR_DIP_MS:
            self.dip.evidence = 0.0
            if self.dip.episode.severity:
                signals.append(self.dip.resolve(now_ms))
