"""Incidents, and what the store keeps about them."""

from typing import Literal

from msgspec import Struct

from goodword.domain.identities import digest
from goodword.domain.records import Record

Kind = Literal["negative_spike", "reputation_dip", "volume_surge", "notable_post"]
Severity = Literal["warning", "critical"]
Change = Literal["opened", "escalated", "resolved"]
State = Literal["open", "escalated", "resolved"]

STATE_AFTER: dict[Change, State] = {"opened": "open", "escalated": "escalated", "resolved": "resolved"}


class Explanation(Struct, frozen=True):
    authors: int = 0
    phrases: tuple[str, ...] = ()
    aspects: tuple[str, ...] = ()
    # Keys of mentions and not their text, so that an erased post is quoted nowhere.
    examples: tuple[str, ...] = ()
    # Why a single post is notable.
    reason: str | None = None
    score_before: int | None = None
    score_after: int | None = None


class Alert(Record, frozen=True, kw_only=True):
    """One incident. `time_ms` is when it opened, in event time."""

    collection = "alerts"
    indexed = ("brand", "state")
    brand: str
    kind: Kind
    state: State
    severity: Severity
    since_ms: int
    updated_ms: int
    observed: int
    expected: float
    explanation: Explanation
    escalated_ms: int | None = None
    # The figures and the explanation are of the time from `since_ms` to this. None for a single post.
    until_ms: int | None = None

    @property
    def unresolved(self) -> bool:
        return self.state != "resolved"

    def was_open_since(self, time_ms: int) -> bool:
        return self.unresolved or self.updated_ms >= time_ms


class Handling(Record, frozen=True, kw_only=True):
    """What people did about the alert with the same key. Kept apart, so that detection can't undo it."""

    collection = "handlings"
    acknowledged: bool = False
    muted: bool = False
    updated_ms: int = 0


class Notice(Record, frozen=True, kw_only=True):
    """News in the outbox, timed by the wall clock. It is about an alert or about a source."""

    collection = "outbox"
    change: Change
    alert: Alert | None = None
    # "opened" means that the source went down, and "resolved" that it is back.
    source: str | None = None


class Expected(Struct, frozen=True, array_like=True):
    """An hour's posts, and the variance of that forecast's logarithm."""

    mentions: float
    variance: float
    negative: float
    negative_variance: float


class Forecast(Record, frozen=True, kw_only=True):
    """What was expected of a brand in the day that starts at `time_ms`, by each hour's start."""

    collection = "forecasts"
    indexed = ("brand",)
    brand: str
    hours: dict[int, Expected]


def forecast_key(brand: str, day_ms: int) -> str:
    return digest(brand, day_ms)


class DetectorState(Record, frozen=True, kw_only=True):
    """Where detection stands for the brand named by `key`: every minute before `time_ms` is closed."""

    collection = "watches"
    learning: bool
    # The JSON of the brand's `BrandDetector`, which the store need not understand.
    state: str
