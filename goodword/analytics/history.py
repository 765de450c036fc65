"""Each brand's image over time. A day is weighed once, and again only when its checksum changes."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate, groupby
from operator import itemgetter

from msgspec.structs import replace

from goodword.analytics.formulas.image import after, image_of, images_after, share_of
from goodword.analytics.formulas.labels import LABEL_COLUMNS
from goodword.analytics.formulas.weights import weigh_hours
from goodword.analytics.selection import Selection
from goodword.analytics.tables import read_table
from goodword.analytics.view import Day
from goodword.domain.errors import GoodwordError
from goodword.domain.identities import digest
from goodword.domain.scores import Counts, Hour, Image, ImageDay, ImageState
from goodword.domain.times import DAY_MS, HOUR_MS, floor_ms
from goodword.store.filters import ALL_TIME, Period

# It bounds the memory, and the work that a new post causes, however busy the brand.
MAX_WEIGHED_TOGETHER = 5000
# A read that had to weigh more days than this saves them for others.
_MAX_UNSAVED_DAYS = 2
_DAY_BYTES = 10_000


def counted(selection: Selection, width_ms: int = HOUR_MS) -> list[Hour]:
    """Count a selection's posts by the hour, or by a shorter time, oldest first. Each post weighs 1."""
    rows = selection.store.aggregate(selection.filter, ["label"], ["checksum"], width_ms)
    hours = []
    for start_ms, own in groupby(sorted(rows, key=itemgetter(1)), itemgetter(1)):
        labels, _, posts, checksums = zip(*own, strict=True)
        counts = Counts(**dict(zip(labels, posts, strict=True)))
        hours.append(Hour(start_ms, counts, counts[:3], sum(checksums)))
    return hours


def _is_busy(hours: Sequence[Hour]) -> bool:
    return sum(hour.counts.mentions for hour in hours) > MAX_WEIGHED_TOGETHER


def _weighed(day: Selection, known: Sequence[Hour] = ()) -> list[Hour]:
    """Weigh a day's posts together or, if it is busy, each hour's apart. `known` is an earlier result."""

    def weigh(hours: list[Hour]) -> list[Hour]:
        if sum(hour.counts.scored for hour in hours) <= 1:
            return hours
        stretch = day.during(Period(hours[0].start_ms, hours[-1].start_ms + HOUR_MS))
        return weigh_hours(hours, read_table(stretch, LABEL_COLUMNS, MAX_WEIGHED_TOGETHER))

    if not _is_busy(hours := counted(day)):
        return weigh(hours)
    kept = {(hour.start_ms, hour.checksum): hour for hour in known} if _is_busy(known) else {}
    return [kept.get((hour.start_ms, hour.checksum)) or weigh([hour])[0] for hour in hours]


def _image_day(key: str, day: Day, earlier_checksum: int, before: ImageState, hours: list[Hour]) -> ImageDay:
    return ImageDay(
        key=key,
        time_ms=day.start_ms,
        checksum=sum(hour.checksum for hour in hours),
        earlier_checksum=earlier_checksum,
        hours=hours,
        before=before,
        images=images_after(before, hours),
    )


class History:
    """The images of a selection's brands, at any time. With a filter, of the posts that pass it."""

    def __init__(self, selection: Selection, saves: bool = False) -> None:
        self._selection, self._saves = selection.during(ALL_TIME), saves
        self._own = {each.brand: each for each in self._selection.each_brand()}
        self._read: dict[str, ImageDay] = {}
        # The keys of the days that this has weighed. A write may have made them newer than the view's.
        self._fresh: set[str] = set()
        self._cut_hours = cache(
            lambda at_ms: selection.during(Period(floor_ms(at_ms, HOUR_MS), at_ms)).counts()
        )
        self._filtered_days = cache(self._filtered)

    def _known(self, keys: Sequence[str]) -> dict[str, ImageDay]:
        wall_cache = self._selection.view.cache
        self._read |= {
            key: day for key in keys if key not in self._read and wall_cache and (day := wall_cache.get(key))
        }
        self._keep(
            self._selection.store.image_days.get([key for key in keys if key not in self._read]).values()
        )
        return self._read

    def _keep(self, days: Iterable[ImageDay]) -> None:
        for day in days:
            self._read[day.key] = day
            if wall_cache := self._selection.view.cache:
                wall_cache.put(day.key, day, _DAY_BYTES)

    def _unfiltered(self, brand: str, period: Period) -> list[ImageDay]:
        whole = self._own[brand].unfiltered()
        days = whole.view.days(brand, self._selection.siblings or self._own)
        earlier = [0, *accumulate(day.checksum for day in days)]
        first = max(bisect_left(days, period.since_ms, key=itemgetter(0)) - 1, 0)
        end = bisect_left(days, period.until_ms, key=itemgetter(0))
        keys = {place: digest(brand, days[place].start_ms) for place in range(first, end)}
        known = self._known(list(keys.values()))
        start = known.get(keys.get(first, ""))
        if first and keys and not (start and start.earlier_checksum == earlier[first]):
            return self._unfiltered(brand, Period(until_ms=period.until_ms))[first:]
        opening = start.before if first and start else ImageState()
        found: list[ImageDay] = []
        fresh = []
        for place, key in keys.items():
            day, record = days[place], known.get(key)
            sums = record and (record.checksum, record.earlier_checksum)
            if not record or (sums != (day.checksum, earlier[place]) and key not in self._fresh):
                before = after(found[-1].before, found[-1].hours) if found else opening
                hours = record.hours if record else []
                if not record or record.checksum != day.checksum:
                    hours = _weighed(whole.during(Period(day.start_ms, day.start_ms + DAY_MS)), hours)
                # From what was weighed, which a write may have made newer than `days`.
                weighed = found[-1].earlier_checksum + found[-1].checksum if found else earlier[place]
                fresh.append(record := _image_day(key, day, weighed, before, hours))
            found.append(record)
        self._keep(fresh)
        self._fresh.update(day.key for day in fresh)
        if self._saves or len(fresh) > _MAX_UNSAVED_DAYS:
            # They can be weighed again, so a store that is full or read-only still answers.
            with suppress(GoodwordError):
                whole.store.write(fresh)
        return found

    def _filtered(self, brand: str) -> list[ImageDay]:
        counts = {hour.start_ms: hour.counts for hour in self._own[brand].cached(counted)}
        days, state = [], ImageState()
        for day in self._unfiltered(brand, Period(min(counts), max(counts) + 1)) if counts else ():
            hours = [share_of(hour, counts[hour.start_ms]) for hour in day.hours if hour.start_ms in counts]
            days.append(replace(day, hours=hours, before=state, images=images_after(state, hours)))
            state = after(state, hours)
        return days

    def days(self, brand: str, period: Period) -> list[ImageDay]:
        """The days from the last that starts before the period, up to its end."""
        if self._selection.is_filtered:
            return [day for day in self._filtered_days(brand) if day.time_ms < period.until_ms]
        return self._unfiltered(brand, period)

    def state(self, brand: str, at_ms: int) -> ImageState:
        """How a brand stands after its posts from before a time."""
        if not (days := self.days(brand, Period(at_ms, at_ms))):
            return ImageState()
        hours = [hour for hour in days[-1].hours if hour.start_ms < at_ms]
        if hours and hours[-1].start_ms + HOUR_MS > at_ms:
            hours[-1] = share_of(hours[-1], self._cut_hours(at_ms)[brand])
        return after(days[-1].before, hours)

    def image(self, brand: str, at_ms: int) -> Image:
        return image_of(*self.state(brand, at_ms).faded)

    def change(self, brand: str, period: Period) -> int | None:
        """How far the score moved in a period, or None for a brand with no earlier post."""
        if not (before := self.state(brand, period.since_ms)).mentions:
            return None
        return self.image(brand, period.until_ms).score - image_of(*before.faded).score

    def images(self, brand: str, steps: range) -> list[Image | None]:
        """The image at the end of each step, which moves once an hour. None before the first mention."""
        days = self.days(brand, Period(steps.start, steps.stop)) if steps else []
        starts_ms = [hour.start_ms for day in days for hour in day.hours]
        earlier = image_of(*days[0].before.faded) if days and days[0].before.mentions else None
        images = [earlier, *(image for day in days for image in day.images)]
        if last := bisect_left(starts_ms, steps.stop):
            # The end may cut its hour.
            images[last] = self.image(brand, steps.stop)
        return [images[bisect_left(starts_ms, min(start_ms + steps.step, steps.stop))] for start_ms in steps]


def scores_as_known(selection: Selection) -> tuple[int, int]:
    """One brand's score at a period's start and end, in whole hours, as if no later post had come."""
    history, day_ms = History(selection), floor_ms(selection.period.until_ms, DAY_MS)
    last_hours = _weighed(selection.during(Period(day_ms, selection.period.until_ms)))

    def score(at_ms: int) -> int:
        state = history.state(selection.brand, min(at_ms, day_ms))
        return image_of(*after(state, (hour for hour in last_hours if hour.start_ms < at_ms)).faded).score

    return score(selection.period.since_ms), score(selection.period.until_ms)
