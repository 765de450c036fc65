"""Reading a selection's columns as arrays, a few days at a time and through the wall's cache."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any

import numpy as np

from goodword.analytics.formulas.arrays import Array, Table
from goodword.analytics.selection import Selection, in_parallel
from goodword.analytics.view import Day
from goodword.domain.times import DAY_MS
from goodword.store.fields import FIELDS
from goodword.store.filters import Period

_ROWS_A_READ = 30_000
_TEXT_BYTES = 70


def _array(name: str, values: list[Any]) -> Array:
    try:
        return np.fromiter(values, object if FIELDS[name].column == "text" else int, len(values))
    except TypeError:  # one is missing
        return np.array(values, float)


def read_table(selection: Selection, names: Sequence[str], newest: int | None = None) -> Table:
    """Read the columns of all of a selection's mentions, or of the `newest`, in one call."""
    columns = selection.store.columns(selection.filter, names, newest)
    return dict(zip(names, map(_array, names, columns), strict=True))


def _runs(days: list[Day], missing: Collection[Day]) -> Iterator[list[Day]]:
    """Split the missing days into stretches that one read can take."""
    rows = accumulate(day.mentions for day in days)
    marked = zip(days, rows, strict=True)
    for (is_missing, _), run in groupby(marked, lambda each: (each[0] in missing, each[1] // _ROWS_A_READ)):
        if is_missing:
            yield [day for day, _ in run]


def table_of(selection: Selection, names: tuple[str, ...]) -> Table:
    """Give the columns of one brand's mentions. The first must be `time_ms`."""
    days, cache = selection.days(), selection.view.cache
    # A filter's few matches are quicker to read at once, and seldom wanted again.
    if not days or selection.is_filtered:
        return read_table(selection, names)

    def period_of(run: list[Day]) -> Period:
        return selection.period.within(Period(run[0].start_ms, run[-1].start_ms + DAY_MS))

    keys = {day: (selection.brand, names, period_of([day]), day) for day in days}
    parts: dict[Day, Table] = {day: found for day, key in keys.items() if cache and (found := cache.get(key))}

    def read(run: list[Day]) -> None:
        table = read_table(some := selection.during(period_of(run)), names)
        ends = table["time_ms"].searchsorted([day.start_ms + DAY_MS for day in run]).tolist()
        is_named = cache and some.is_unchanged()
        for day, start, end in zip(run, [0, *ends], ends, strict=False):
            parts[day] = part = {name: column[start:end].copy() for name, column in table.items()}
            if cache and is_named:
                texts = sum(column.dtype == object for column in part.values())
                cache.put(keys[day], part, 1000 + (end - start) * (8 * len(names) + _TEXT_BYTES * texts))

    in_parallel(read, list(_runs(days, keys.keys() - parts.keys())))
    return {name: np.concatenate([parts[day][name] for day in days]) for name in names}
