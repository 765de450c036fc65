"""Replays a history of counts to find the alerts that it would have raised."""

from collections.abc import Iterable
from typing import NamedTuple

from goodword.detection.counts import Counts, Kind, Signal
from goodword.detection.detectors import Detectors
from goodword.domain.alerts import STATE_AFTER
from goodword.domain.identities import digest
from goodword.domain.times import iso


class Incident(NamedTuple):
    """The first and the latest signal of one incident."""

    opened: Signal
    latest: Signal

    @property
    def resolved_ms(self) -> int | None:
        return self.latest.at_ms if self.latest.change == "resolved" else None

    def as_line(self, brand: str) -> dict[str, object]:
        """Return the incident's line of output, with the counts that raised it and its last state."""
        opened = self.opened
        return {
            "id": digest(brand, opened.kind, opened.at_ms),
            "brand": brand,
            "kind": opened.kind,
            "state": STATE_AFTER[self.latest.change],
            "severity": self.latest.severity,
            "since": iso(opened.extent.since_ms),
            "opened_at": iso(opened.at_ms),
            "resolved_at": None if self.resolved_ms is None else iso(self.resolved_ms),
            "observed": opened.extent.observed,
            "expected": round(opened.extent.expected, 1),
        }


def backtest(intervals: Iterable[Counts], detectors: Detectors, sensitivity: float = 1.0) -> list[Incident]:
    """Step `detectors` through the intervals, and return the incidents in the order of their opening."""
    incidents: list[Incident] = []
    newest: dict[Kind, int] = {}
    for counts in intervals:
        for signal in detectors.step(counts, sensitivity):
            if signal.change == "opened":
                newest[signal.kind] = len(incidents)
                incidents.append(Incident(signal, signal))
            else:
                incidents[newest[signal.kind]] = incidents[newest[signal.kind]]._replace(latest=signal)
    return incidents
