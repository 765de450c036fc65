"""Tells a source's outage from a quiet brand, and its catch-up from a surge."""

import msgspec

from goodword.domain.times import DAY_MS, HOUR_MS

# Once this many people have failed to show up, silence is no longer chance.
_MISSING_PEOPLE = 15.0
_CATCH_UP_MS = HOUR_MS
# The backlog is only an estimate.
_BACKLOG_SLACK = 1.5


class Outage(msgspec.Struct):
    """The people missed in the current silence, and the backlog that a source may still deliver."""

    missing: float = 0.0
    backlog: float = 0.0
    backlog_until_ms: int = 0

    def note_silence(self, width_ms: int, people_per_hour: float) -> bool:
        """Count a period without posts, and return whether the source now seems to be down."""
        self.missing += people_per_hour * min(width_ms, DAY_MS) / HOUR_MS
        return self.missing >= _MISSING_PEOPLE

    def discount_catch_up(self, start_ms: int, total: int, expected: float) -> float:
        """End the silence, and return `total` less the people who may belong to a recent outage."""
        if start_ms >= self.backlog_until_ms:
            self.backlog = 0.0
        if self.missing >= _MISSING_PEOPLE:
            self.backlog = max(self.backlog, self.missing * _BACKLOG_SLACK)
            self.backlog_until_ms = start_ms + _CATCH_UP_MS
        self.missing = 0.0
        if not self.backlog or total <= expected:
            return total
        late = min(self.backlog, total - expected)
        self.backlog -= late
        return total - late
