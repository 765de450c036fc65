"""One brand's detection, minute by minute: mentions and time go in, events come out."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct, field

from goodword.detection.counts import Counts, Extent, Kind, Signal
from goodword.detection.detectors import Detectors
from goodword.detection.notable import Cause, Notable, NotableRules
from goodword.detection.people import People
from goodword.domain.alerts import Expected
from goodword.domain.identities import digest
from goodword.domain.mentions import Mention
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, floor_ms

# A longer silence is a gap between archives or an outage, which the detectors are not shown.
_MAX_SILENCE_MS = 12 * HOUR_MS
# An open incident is explained again each time that it grows by this factor.
_GROWTH = 1.25
# A brand has at most one notable post for each cause in this time.
_NOTABLE_MS = HOUR_MS
# The same post or watchword is raised again only after this long.
_DEDUP_MS = DAY_MS
_MAX_POSTS_AVERAGED = 2000
_MIN_PEOPLE_PER_POST = 0.01


class Detected(NamedTuple):
    """An incident that opened, escalated or resolved."""

    alert_key: str
    signal: Signal


class Grown(NamedTuple):
    """An open incident whose figures are out of date."""

    alert_key: str
    at_ms: int
    extent: Extent


class NotableFound(NamedTuple):
    """A notable post that raises an alert."""

    alert_key: str
    mention: Mention
    notable: Notable


class Expired(NamedTuple):
    """An alert that ends with no new figures."""

    alert_key: str
    at_ms: int


DetectionEvent = Detected | Grown | NotableFound | Expired


class HourlyForecast(NamedTuple):
    """The baseline's forecast for the hour that has just begun."""

    hour_ms: int
    expected: Expected


class Rules(NamedTuple):
    """One brand's detection settings."""

    brand: str
    sensitivity: float
    notable: NotableRules


class BrandDetector(Struct):
    """One brand's detectors and open alerts. Its JSON is stored, so a renamed field needs a migration."""

    detectors: Detectors = field(default_factory=Detectors)
    model: str | None = None
    last_post_minute_ms: int | None = None
    mentions_seen: int = 0
    open_incidents: dict[Kind, str] = {}
    reported: dict[Kind, int] = {}
    open_notables: dict[Cause, tuple[str, int]] = {}
    notable_raised_ms: dict[str, int] = {}
    # The detectors count people, and charts count posts.
    people_per_post: float = 1.0
    posts_averaged: int = 0
    forecast_hour: int = 0

    def advance(
        self, mentions: Iterable[Mention], since_ms: int, until_ms: int, people: People, rules: Rules
    ) -> Iterator[DetectionEvent | HourlyForecast]:
        """Close the minutes from `since_ms` to `until_ms`, whose mentions come oldest first.

        The events are the same however a stretch of time is split between calls.
        """
        for minute_ms, in_minute in groupby(self._dated(mentions), lambda m: floor_ms(m.time_ms, MINUTE_MS)):
            yield from self._close_empty_minutes(since_ms, minute_ms, rules)
            yield from self._close_minute(minute_ms, in_minute, people, rules)
            self.last_post_minute_ms, since_ms = minute_ms, minute_ms + MINUTE_MS
        yield from self._close_empty_minutes(since_ms, until_ms, rules)

    def _dated(self, mentions: Iterable[Mention]) -> Iterator[Mention]:
        for mention in mentions:
            self.mentions_seen += 1
            if mention.post.dated:
                yield mention

    def _close_empty_minutes(
        self, since_ms: int, until_ms: int, rules: Rules
    ) -> Iterator[DetectionEvent | HourlyForecast]:
        if self.last_post_minute_ms is not None:
            until_ms = min(until_ms, self.last_post_minute_ms + _MAX_SILENCE_MS)
            for minute_ms in range(since_ms, until_ms, MINUTE_MS):
                if self.open_notables:
                    yield from self._expire_notables(minute_ms)
                if signals := self.detectors.step(Counts(minute_ms, MINUTE_MS, 0, 0, 0), rules.sensitivity):
                    yield from self._incidents(signals, rules)
                if minute_ms // HOUR_MS != self.forecast_hour:
                    yield from self._forecast(minute_ms)

    def _close_minute(
        self, minute_ms: int, mentions: Iterable[Mention], people: People, rules: Rules
    ) -> Iterator[DetectionEvent | HourlyForecast]:
        yield from self._expire_notables(minute_ms)
        total = scored = negative = 0
        for mention in mentions:
            if mention.model != self.model:
                yield from self._reset(mention.model, minute_ms)
            is_counted = people.admit(mention)
            self.posts_averaged = min(self.posts_averaged + 1, _MAX_POSTS_AVERAGED)
            self.people_per_post += (is_counted - self.people_per_post) / (self.posts_averaged + 1)
            if is_counted:
                total += 1
                scored += mention.toward is not None
                negative += mention.label == "negative"
            for notable in rules.notable(mention, people):
                if self._may_raise(notable, mention.time_ms):
                    yield self._open_notable(mention, notable)
                    break
        counts = Counts(minute_ms, MINUTE_MS, total, scored, negative)
        yield from self._incidents(self.detectors.step(counts, rules.sensitivity), rules)
        yield from self._growth(minute_ms)
        if minute_ms // HOUR_MS != self.forecast_hour:
            yield from self._forecast(minute_ms)

    def _forecast(self, minute_ms: int) -> Iterator[HourlyForecast]:
        self.forecast_hour = minute_ms // HOUR_MS
        if expected := self.detectors.baseline.expected(1 / max(self.people_per_post, _MIN_PEOPLE_PER_POST)):
            yield HourlyForecast(floor_ms(minute_ms, HOUR_MS), expected)

    def _growth(self, at_ms: int) -> Iterator[Grown]:
        for kind, alert_key in self.open_incidents.items():
            extent = self.detectors.extent(kind)
            if extent.observed > _GROWTH * self.reported[kind]:
                self.reported[kind] = extent.observed
                yield Grown(alert_key, at_ms, extent)

    def _reset(self, model: str, at_ms: int) -> Iterator[Expired]:
        """Restart the detectors, as another model's negative rate would look like a spike."""
        yield from (Expired(alert_key, at_ms) for alert_key in self.open_incidents.values())
        self.detectors, self.model, self.open_incidents = Detectors(), model, {}

    def _incidents(self, signals: list[Signal], rules: Rules) -> Iterator[Detected]:
        for signal in signals:
            alert_key = self.open_incidents.setdefault(
                signal.kind, digest(rules.brand, signal.kind, signal.at_ms)
            )
            self.reported[signal.kind] = signal.extent.observed
            if signal.change == "resolved":
                del self.open_incidents[signal.kind]
            yield Detected(alert_key, signal)

    def _may_raise(self, notable: Notable, time_ms: int) -> bool:
        raised_ms = self.notable_raised_ms.get(notable.dedup_key)
        return notable.cause not in self.open_notables and (
            raised_ms is None or time_ms - raised_ms >= _DEDUP_MS
        )

    def _open_notable(self, mention: Mention, notable: Notable) -> NotableFound:
        alert_key = digest("notable_post", mention.key)
        self.open_notables[notable.cause] = alert_key, mention.time_ms + _NOTABLE_MS
        recent = {key: ms for key, ms in self.notable_raised_ms.items() if mention.time_ms - ms < _DEDUP_MS}
        self.notable_raised_ms = recent | {notable.dedup_key: mention.time_ms}
        return NotableFound(alert_key, mention, notable)

    def _expire_notables(self, minute_ms: int) -> Iterator[Expired]:
        for cause, (alert_key, ends_ms) in list(self.open_notables.items()):
            if ends_ms <= minute_ms:
                del self.open_notables[cause]
                yield Expired(alert_key, ends_ms)
