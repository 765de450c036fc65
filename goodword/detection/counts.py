"""The count detectors' inputs and outputs, and the arithmetic that they share."""

import math
from typing import Literal

import msgspec

from goodword.domain.alerts import Change, Severity

Kind = Literal["negative_spike", "reputation_dip", "volume_surge"]

# However high an incident's peak, a time with this multiple of the expected is still part of it.
_MAX_CONTINUATION_RATIO = 1.5


class Counts(msgspec.Struct, frozen=True):
    """The numbers of people who posted about one brand in one interval."""

    start_ms: int  # Unix time
    width_ms: int  # a minute in the monitor; a backtest's rows may be wider
    total: int  # unscored people included
    scored: int  # those whose sentiment is known
    negative: int

    @property
    def end_ms(self) -> int:
        return self.start_ms + self.width_ms


class Extent(msgspec.Struct, frozen=True):
    """An incident's period, from its estimated onset to its last anomalous interval, and its counts."""

    since_ms: int = 0
    until_ms: int = 0
    observed: int = 0  # negative people, or all for a surge
    expected: float = 0.0


class Signal(msgspec.Struct, frozen=True):
    """A change in the state of one incident."""

    kind: Kind
    change: Change
    at_ms: int  # the start of the interval that caused it
    severity: Severity
    extent: Extent


class Episode(msgspec.Struct):
    """The running totals since a suspected onset, which become an incident once opened."""

    since_ms: int = 0
    observed: int = 0
    expected: float = 0.0
    severity: Severity | None = None  # None until opened
    opened_ms: int = 0
    # The totals without the cooldown that precedes resolution.
    extent: Extent = Extent()

    def restart(self, since_ms: int) -> None:
        self.since_ms, self.observed, self.expected = since_ms, 0, 0.0

    def add(self, until_ms: int, observed: int, expected: float) -> None:
        self.observed += observed
        self.expected += expected
        if not self.severity or self._has_continued():
            self.extent = Extent(self.since_ms, until_ms, self.observed, self.expected)

    def _has_continued(self) -> bool:
        """Return whether the time since the extent is more like the incident than like the baseline."""
        extent = self.extent
        halfway_ratio = math.sqrt(extent.observed / extent.expected) if extent.expected else math.inf
        more_expected = max(0.0, self.expected - extent.expected)
        return self.observed - extent.observed > min(halfway_ratio, _MAX_CONTINUATION_RATIO) * more_expected

    def open(self, kind: Kind, at_ms: int, severity: Severity = "warning") -> Signal:
        self.severity, self.opened_ms = severity, at_ms
        return self._signal(kind, "opened", at_ms)

    def escalate(self, kind: Kind, at_ms: int) -> Signal:
        self.severity = "critical"
        return self._signal(kind, "escalated", at_ms)

    def resolve(self, kind: Kind, at_ms: int) -> Signal:
        signal = self._signal(kind, "resolved", at_ms)
        self.severity = None
        self.restart(at_ms)
        return signal

    def _signal(self, kind: Kind, change: Change, at_ms: int) -> Signal:
        assert self.severity is not None
        return Signal(kind, change, at_ms, self.severity, self.extent)


def log_odds(rate: float) -> float:
    return math.log(rate / (1 - rate))


def rate_of(log_odds: float) -> float:
    """Convert log-odds to a rate, kept clear of 0 and 1 so that no post is ever impossible."""
    return 1 / (1 + math.exp(-max(-5.0, min(log_odds, 5.0))))


def log_odds_variance(scored: float, rate: float) -> float:
    """Return the sampling variance of the log-odds among `scored` people."""
    return 1 / (scored * rate * (1 - rate))


def log_odds_error(scored: float, negative: float, rate: float) -> float:
    """Return the counts' log-odds less those of `rate`: exact for many people, near unbiased for few."""
    padding = 2 / (rate * (1 - rate))
    padded = (negative + padding * rate) / (scored + padding)
    return (log_odds(padded) - log_odds(rate)) * (scored + padding) / scored
