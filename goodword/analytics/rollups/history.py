"""Keeping and reading each brand's weeks."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from goodword.analytics.formulas.history import reweighed
from goodword.analytics.formulas.image import History
from goodword.analytics.formulas.weeks import WEEK_MS, Moment, Week, week_key, weeks_of
from goodword.analytics.rollups.ledger import Ledger
from goodword.domain.times import floor_ms
from goodword.store.base import Store
from goodword.store.changes import LATEST_MS


class Excerpt(NamedTuple):
    """Enough of a brand's weeks, oldest first, to answer for the periods that were asked for."""

    weeks: list[Week]

    def moment(self, until_ms: int | None) -> Moment:
        begun = [week for week in self.weeks if until_ms is None or week.time_ms <= until_ms]
        return begun[-1].moment(until_ms) if begun else Moment()

    @property
    def history(self) -> History:
        return [
            (each.hour, image)
            for week in self.weeks
            for each, image in zip(week.hours, week.images, strict=True)
        ]


def excerpts(
    store: Store, ledgers: Collection[Ledger], periods: Sequence[tuple[int | None, int | None]]
) -> dict[str, Excerpt]:
    """By brand. A period may be a single moment, whose start and end are equal."""
    keys = {
        ledger.key: [
            week_key(ledger.key, start_ms)
            for start_ms in sorted(
                {start_ms for period in periods for start_ms in ledger.weeks_over(*period)}
            )
        ]
        for ledger in ledgers
    }
    found = store.get(Week, [key for own in keys.values() for key in own])
    return {brand: Excerpt([found[key] for key in own if key in found]) for brand, own in keys.items()}


def refreshed_weeks(
    store: Store, ledger: Ledger, changed_ms: int
) -> tuple[tuple[int, ...], list[Week], list[Week]]:
    """After changes from that time on: all the weeks' starts, the weeks to write, and those to delete."""
    brand, start_ms = ledger.key, floor_ms(changed_ms, WEEK_MS)
    stored = excerpts(store, [ledger], [(start_ms - 1, LATEST_MS)])[brand]
    old = {week.key: week for week in stored.weeks if week.time_ms >= start_ms}
    known = [hour for week in old.values() for hour in week.hours]
    hours = reweighed(store, brand, store.hours(brand, start_ms), known)
    new = list(weeks_of(brand, stored.moment(start_ms - 1), hours))
    starts = (*(each for each in ledger.weeks_ms if each < start_ms), *(week.time_ms for week in new))
    differing = [week for week in new if week != old.pop(week.key, None)]
    return starts, differing, list(old.values())
