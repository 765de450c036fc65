"""What the count detectors take and give, and the arithmetic that they share."""

import math
from typing import Literal

import msgspec

from goodword.domain.alerts import Change, Severity

Kind = Literal["negative_spike", "reputation_dip", "volume_surge"]

# However high an incident's peak, a time with this multiple of the expected is still part of it.
_ALWAYS_BAD_RATIO = 1.5


class Counts(msgspec.Struct, frozen=True):
    """The people who posted about one brand in one interval."""

    start_ms: int  # Unix time
    width_ms: int  # a minute in the monitor; a backtest's rows may be wider
    total: int  # unscored people included
    scored: int  # those whose mood is known
    negative: int

    @property
    def end_ms(self) -> int:
        return self.start_ms + self.width_ms


class Extent(msgspec.Struct, frozen=True):
    """The stretch that an incident's figures describe, from its estimated onset to its last bad interval."""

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
    """A tally from a suspected onset, which becomes an incident if it is opened."""

    since_ms: int = 0
    observed: int = 0
    expected: float = 0.0
    severity: Severity | None = None  # None until opened
    opened_ms: int = 0
    # The tally without the calm that an incident has to wait out before it is resolved.
    extent: Extent = Extent()

    def restart(self, since_ms: int) -> None:
        self.since_ms, self.observed, self.expected = since_ms, 0, 0.0

    def add(self, until_ms: int, observed: int, expected: float) -> None:
        self.observed += observed
        self.expected += expected
        if not self.severity or self._has_gone_on():
            self.extent = Extent(self.since_ms, until_ms, self.observed, self.expected)

    def _has_gone_on(self) -> bool:
        """Whether the time after the extent, taken whole, is more like the incident than like the usual."""
        extent = self.extent
        halfway_ratio = math.sqrt(extent.observed / extent.expected) if extent.expected else math.inf
        more_expected = max(0.0, self.expected - extent.expected)
        return self.observed - extent.observed > min(halfway_ratio, _ALWAYS_BAD_RATIO) * more_expected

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


def log_odds(share: float) -> float:
    return math.log(share / (1 - share))


def share_of(log_odds: float) -> float:
    """The inverse of `log_odds`, kept clear of 0 and 1 so that no post is ever impossible."""
    return 1 / (1 + math.exp(-max(-5.0, min(log_odds, 5.0))))


def mood_error(scored: float, negative: float, share: float) -> float:
    """How far the counts lie above `share`, in log-odds: exact for many people, near unbiased for few."""
    padding = 2 / (share * (1 - share))
    padded = (negative + padding * share) / (scored + padding)
    return (log_odds(padded) - log_odds(share)) * (scored + padding) / scored
