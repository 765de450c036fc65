"""What the count detectors take and give, and the arithmetic that they share."""

import math
from typing import Literal

import msgspec

Kind = Literal["negative_spike", "reputation_dip", "volume_surge"]
Change = Literal["opened", "escalated", "resolved"]
Severity = Literal["warning", "critical"]


class Counts(msgspec.Struct, frozen=True):
    """The people who posted about one brand in one interval."""

    start_ms: int  # Unix time
    width_ms: int  # a minute in the monitor; a backtest's rows may be wider
    total: int  # unscored people included
    scored: int  # those whose mood is known
    negative: int


class Signal(msgspec.Struct, frozen=True):
    """A change in the state of one incident."""

    kind: Kind
    change: Change
    at_ms: int  # the start of the interval that caused it
    since_ms: int  # the estimated onset
    observed: int  # from the onset to the end of that interval: negative people, or all for a surge
    expected: float
    severity: Severity


class Episode(msgspec.Struct):
    """A tally from a suspected onset, which becomes an incident if it is opened."""

    since_ms: int = 0
    observed: int = 0
    expected: float = 0.0
    severity: Severity | None = None  # None until opened
    opened_ms: int = 0

    def restart(self, since_ms: int) -> None:
        self.since_ms, self.observed, self.expected = since_ms, 0, 0.0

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
        return Signal(kind, change, at_ms, self.since_ms, self.observed, self.expected, self.severity)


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
