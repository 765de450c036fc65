"""One brand's detection, minute by minute. Pure: mentions and time go in, sightings come out."""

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
_LONGEST_SILENCE_MS = 12 * HOUR_MS
# An open incident is explained afresh each time that it grows by this factor.
_GROWTH = 1.25
# A brand has at most one notable post for each cause in this time.
_NOTABLE_MS = HOUR_MS
# The same story is raised again only after this long.
_STORY_MS = DAY_MS
_REMEMBERED_POSTS = 2000
_MIN_VOICES_A_POST = 0.01


class Detected(NamedTuple):
    alert_key: str
    signal: Signal


class Grown(NamedTuple):
    """An open incident whose figures are out of date."""

    alert_key: str
    at_ms: int
    extent: Extent


class Noted(NamedTuple):
    alert_key: str
    mention: Mention
    notable: Notable


class Lapsed(NamedTuple):
    """An alert that ends with nothing new to say."""

    alert_key: str
    at_ms: int


DetectionEvent = Detected | Grown | Noted | Lapsed


class Foreseen(NamedTuple):
    hour_ms: int
    expected: Expected


class Rules(NamedTuple):
    brand: str
    sensitivity: float
    notable: NotableRules


class BrandDetector(Struct):
    detectors: Detectors = field(default_factory=Detectors)
    model: str | None = None
    last_post_minute_ms: int | None = None
    mentions_seen: int = 0
    open_incidents: dict[Kind, str] = {}
    reported: dict[Kind, int] = {}
    open_notables: dict[Cause, tuple[str, int]] = {}
    story_raised_ms: dict[str, int] = {}
    # The detectors count people, and charts count posts.
    new_voices_a_post: float = 1.0
    posts_heard: int = 0
    foreseen_hour: int = 0

    def advance(
        self, mentions: Iterable[Mention], since_ms: int, until_ms: int, people: People, rules: Rules
    ) -> Iterator[DetectionEvent | Foreseen]:
        """Close the minutes from `since_ms` to `until_ms`, whose mentions come oldest first.

        The sightings are the same however a stretch of time is split between calls.
        """
        for minute_ms, in_minute in groupby(self._dated(mentions), lambda m: floor_ms(m.time_ms, MINUTE_MS)):
            yield from self._pass_silence(since_ms, minute_ms, rules)
            yield from self._close_minute(minute_ms, in_minute, people, rules)
            self.last_post_minute_ms, since_ms = minute_ms, minute_ms + MINUTE_MS
        yield from self._pass_silence(since_ms, until_ms, rules)

    def _dated(self, mentions: Iterable[Mention]) -> Iterator[Mention]:
        for mention in mentions:
            self.mentions_seen += 1
            if mention.post.dated:
                yield mention

    def _pass_silence(
        self, since_ms: int, until_ms: int, rules: Rules
    ) -> Iterator[DetectionEvent | Foreseen]:
        if self.last_post_minute_ms is not None:
            for minute_ms in range(
                since_ms, min(until_ms, self.last_post_minute_ms + _LONGEST_SILENCE_MS), MINUTE_MS
            ):
                if self.open_notables:
                    yield from self._lapse_notables(minute_ms)
                if signals := self.detectors.step(Counts(minute_ms, MINUTE_MS, 0, 0, 0), rules.sensitivity):
                    yield from self._incidents(signals, rules)
                if minute_ms // HOUR_MS != self.foreseen_hour:
                    yield from self._foresee(minute_ms)

    def _close_minute(
        self, minute_ms: int, mentions: Iterable[Mention], people: People, rules: Rules
    ) -> Iterator[DetectionEvent | Foreseen]:
        yield from self._lapse_notables(minute_ms)
        total = scored = negative = 0
        for mention in mentions:
            if mention.model != self.model:
                yield from self._start_afresh(mention.model, minute_ms)
            is_new_voice = people.admit(mention)
            self.posts_heard = min(self.posts_heard + 1, _REMEMBERED_POSTS)
            self.new_voices_a_post += (is_new_voice - self.new_voices_a_post) / (self.posts_heard + 1)
            if is_new_voice:
                total += 1
                scored += mention.toward is not None
                negative += mention.label == "negative"
            for notable in rules.notable(mention, people):
                if self._is_news(notable, mention.time_ms):
                    yield self._note(mention, notable)
                    break
        counts = Counts(minute_ms, MINUTE_MS, total, scored, negative)
        yield from self._incidents(self.detectors.step(counts, rules.sensitivity), rules)
        yield from self._growth(minute_ms)
        if minute_ms // HOUR_MS != self.foreseen_hour:
            yield from self._foresee(minute_ms)

    def _foresee(self, minute_ms: int) -> Iterator[Foreseen]:
        self.foreseen_hour = minute_ms // HOUR_MS
        if expected := self.detectors.baseline.expected(1 / max(self.new_voices_a_post, _MIN_VOICES_A_POST)):
            yield Foreseen(floor_ms(minute_ms, HOUR_MS), expected)

    def _growth(self, at_ms: int) -> Iterator[Grown]:
        for kind, alert_key in self.open_incidents.items():
            extent = self.detectors.extent(kind)
            if extent.observed > _GROWTH * self.reported[kind]:
                self.reported[kind] = extent.observed
                yield Grown(alert_key, at_ms, extent)

    def _start_afresh(self, model: str, at_ms: int) -> Iterator[Lapsed]:
        """Another model calls another share of posts negative, which the old baseline would take for news."""
        yield from (Lapsed(alert_key, at_ms) for alert_key in self.open_incidents.values())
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

    def _is_news(self, notable: Notable, time_ms: int) -> bool:
        raised_ms = self.story_raised_ms.get(notable.story)
        return notable.cause not in self.open_notables and (
            raised_ms is None or time_ms - raised_ms >= _STORY_MS
        )

    def _note(self, mention: Mention, notable: Notable) -> Noted:
        alert_key = digest("notable_post", mention.key)
        self.open_notables[notable.cause] = alert_key, mention.time_ms + _NOTABLE_MS
        recent = {story: ms for story, ms in self.story_raised_ms.items() if mention.time_ms - ms < _STORY_MS}
        self.story_raised_ms = recent | {notable.story: mention.time_ms}
        return Noted(alert_key, mention, notable)

    def _lapse_notables(self, minute_ms: int) -> Iterator[Lapsed]:
        for cause, (alert_key, ends_ms) in list(self.open_notables.items()):
            if ends_ms <= minute_ms:
                del self.open_notables[cause]
                yield Lapsed(alert_key, ends_ms)
