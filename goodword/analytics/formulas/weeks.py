"""A brand's history in pieces, each of which carries all that came before it. Pure."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from goodword.analytics.formulas.image import COUNTS, NEUTRAL_SCORE, Hour, Image, Memory, Weighed
from goodword.domain.identities import digest
from goodword.domain.records import Derived
from goodword.domain.times import DAY_MS, HOUR_MS, floor_ms

WEEK_MS = 7 * DAY_MS


class Moment(NamedTuple):
    """How a brand stands at some time."""

    # All its hours so far, as one.
    totals: Weighed = Weighed(Hour(0), 0, 0, 0)
    memory: Memory = Memory()

    @property
    def image(self) -> Image:
        return self.memory.image

    def after(self, hours: Sequence[Weighed]) -> "Moment":
        memory, summed = self.memory, [self.totals, *hours]
        for hour in hours:
            memory = memory.after(hour)
        counted, *weights = zip(*summed, strict=True)
        counts = (sum(getattr(hour, name) for hour in counted) for name in COUNTS[1:])
        return Moment(Weighed(Hour(0, *counts), *map(sum, weights)), memory)

    def since(self, earlier: "Moment") -> Weighed:
        (ours, *weights), (theirs, *earlier_weights) = self.totals, earlier.totals
        counts = (getattr(ours, name) - getattr(theirs, name) for name in COUNTS[1:])
        return Weighed(Hour(0, *counts), *(a - b for a, b in zip(weights, earlier_weights, strict=True)))


# Before the hours that start at this time or later. None is after them all.
MomentAt = Callable[[int | None], Moment]


class Week(Derived, frozen=True, kw_only=True):
    """Of the brand that is its group, from `time_ms`. It has at least one hour."""

    collection = "weeks"
    before: Moment
    after: Moment
    hours: list[Weighed]
    # At the end of each hour.
    images: list[Image]

    def moment(self, until_ms: int | None) -> Moment:
        if until_ms is None or until_ms > self.hours[-1].hour.start_ms:
            return self.after
        return self.before.after([each for each in self.hours if each.hour.start_ms < until_ms])


def week_key(brand: str, start_ms: int) -> str:
    return digest(brand, start_ms)


def weeks_of(brand: str, before: Moment, hours: Sequence[Weighed]) -> Iterator[Week]:
    for start_ms, grouped in groupby(hours, lambda each: floor_ms(each.hour.start_ms, WEEK_MS)):
        own, memory, images = list(grouped), before.memory, []
        for hour in own:
            images.append((memory := memory.after(hour)).image)
        after = before.after(own)
        key = week_key(brand, start_ms)
        yield Week(
            key=key, time_ms=start_ms, group=brand, before=before, after=after, hours=own, images=images
        )
        before = after


class Hours(NamedTuple):
    """A period in whole hours, and the moment that its change of score is from."""

    since_ms: int | None
    until_ms: int | None
    compared_ms: int

    @classmethod
    def of(cls, since_ms: int | None, until_ms: int | None, end_ms: int) -> "Hours":
        """With no start, the change is that of its last day."""
        since_ms, until_ms = (
            None if each is None else floor_ms(each, HOUR_MS) for each in (since_ms, until_ms)
        )
        day_before_ms = (end_ms if until_ms is None else until_ms) - DAY_MS
        return cls(since_ms, until_ms, day_before_ms if since_ms is None else since_ms)

    def totals(self, moment: MomentAt) -> Weighed:
        return moment(self.until_ms).since(Moment() if self.since_ms is None else moment(self.since_ms))

    def change(self, moment: MomentAt) -> tuple[float, int | None]:
        """The net sentiment before, and the change of score, or None for a brand with no earlier post."""
        before = moment(self.compared_ms)
        change = moment(self.until_ms).image.score - before.image.score
        return before.image.score / NEUTRAL_SCORE - 1, change if before.totals.hour.mentions else None
