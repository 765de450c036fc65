"""A CSV file of counts, as the intervals that the detectors take."""

import logging
import re
import statistics
from collections.abc import Iterator
from datetime import UTC, tzinfo
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from goodword.alerts.counts import Counts
from goodword.errors import BadRowError, GoodwordError
from goodword.sources.dates import DateOrder, DateReader
from goodword.sources.tables import Row, find_columns, read_table
from goodword.sources.text import read_lines
from goodword.times import DAY_MS, MINUTE_MS, floor_ms, iso

log = logging.getLogger(__name__)

_HEADINGS = {
    "timestamp": ("timestamp", "datetime", "createdat", "date", "time", "minute", "hour"),
    "total": ("total", "value", "count", "mentions", "posts"),
    "negative": ("negative", "negatives"),
}
# 1200, 1200.0 or 1,200. Not 1.200, which may be a fraction.
_COUNT = re.compile(r"\+?([0-9]{1,12})(?:[.,]0{1,2}|[.,]0{4,})?|([1-9][0-9]{0,2}(?:[,'’\s][0-9]{3}){1,3})")
_EXPONENT = re.compile(r"[0-9](?:\.[0-9]+)?[eE]\+?0?[0-9]")


class _Entry(NamedTuple):
    time_ms: int
    total: int
    negative: int | None


def read_history(
    path: Path, encoding: str | None = None, date_order: DateOrder | None = None, timezone: tzinfo = UTC
) -> list[Counts]:
    """The file's rows, oldest first. Raises GoodwordError at the first row that can't be trusted."""
    table = read_table(read_lines(path, encoding), lambda names: _columns(names) is not None)
    columns = table and _columns(table.header)
    if not table or not columns:
        raise GoodwordError(f"{path} needs the header timestamp,total,negative or timestamp,value")
    if "negative" not in columns and len(list(filter(None, table.header))) > 2:
        log.warning("%s has no column named negative, so only its volume is judged", path)
    rows = list(table.rows)
    read_time = DateReader(date_order, timezone, lambda: (_cell(row, columns["timestamp"]) for row in rows))
    entries: dict[int, tuple[_Entry, int]] = {}
    for row in rows:
        try:
            if any(map(str.strip, row.cells[len(table.header) :])):
                raise BadRowError(f"it has {len(row.cells)} cells under a header of {len(table.header)}")
            entry = _entry(row, columns, read_time)
            first, line = entries.setdefault(entry.time_ms, (entry, row.line))
            if first != entry:
                raise BadRowError(
                    f"line {line} has other counts for {iso(entry.time_ms)}: keep one row a time"
                )
        except BadRowError as error:
            raise GoodwordError(f"{path}, line {row.line}: {error}") from error
    if not entries:
        raise GoodwordError(f"{path} has no rows of counts under its header")
    if repeats := len(rows) - len(entries):
        log.warning("%s: rows that repeat another, and count once: %s", path, f"{repeats:,}")
    return _as_intervals(sorted(entry for entry, _ in entries.values()))


def with_empty_intervals(history: list[Counts]) -> Iterator[Counts]:
    """Fill in the zeros that a file leaves out.

    A file that does write its zeros has lost any rows that it lacks. Those, and silences of over a day,
    stay gaps.
    """
    omits_zeros = all(counts.total for counts in history)
    end_ms = history[0].start_ms if history else 0
    for counts in history:
        if omits_zeros and counts.start_ms - end_ms <= DAY_MS:
            for start_ms in range(end_ms, counts.start_ms, counts.width_ms):
                yield Counts(start_ms, min(counts.width_ms, counts.start_ms - start_ms), 0, 0, 0)
        yield counts
        end_ms = counts.start_ms + counts.width_ms


def _columns(headings: list[str]) -> dict[str, int] | None:
    columns = find_columns(headings, _HEADINGS)
    return columns if "timestamp" in columns and "total" in columns else None


def _cell(row: Row, column: int) -> str:
    return row.cells[column].strip() if column < len(row.cells) else ""


def _count(row: Row, columns: dict[str, int], field: str) -> int:
    cell = _cell(row, columns[field])
    if _EXPONENT.fullmatch(cell) and float(cell).is_integer():
        return int(float(cell))
    if not (found := _COUNT.fullmatch(cell)):
        raise BadRowError(
            f"the {field} count is {cell[:40]!r}: it must be a whole number from 0, such as 1200"
        )
    return int(found[1] or re.sub(r"\D", "", found[2]))


def _entry(row: Row, columns: dict[str, int], read_time: DateReader) -> _Entry:
    time_ms, total = read_time(_cell(row, columns["timestamp"])), _count(row, columns, "total")
    negative = _count(row, columns, "negative") if "negative" in columns else None
    if negative and negative > total:
        raise BadRowError(f"{negative} negative is more than the total of {total}")
    return _Entry(time_ms, total, negative)


def _usual_width_ms(entries: list[_Entry]) -> int:
    steps_ms = [later.time_ms - earlier.time_ms for earlier, later in pairwise(entries)] or [MINUTE_MS]
    shortest_ms = min(steps_ms)
    # A sparse file lies on a grid. One whose times jitter, or follow the clocks' change, does not.
    on_grid = all(step_ms % shortest_ms == 0 for step_ms in steps_ms)
    return shortest_ms if on_grid else statistics.median_low(steps_ms)


def _by_minute(entries: list[_Entry]) -> Iterator[_Entry]:
    for minute_ms, group in groupby(entries, lambda entry: floor_ms(entry.time_ms, MINUTE_MS)):
        parts = list(group)
        negative = None if parts[0].negative is None else sum(part.negative or 0 for part in parts)
        yield _Entry(minute_ms, sum(part.total for part in parts), negative)


def _as_intervals(entries: list[_Entry]) -> list[Counts]:
    usual_ms = _usual_width_ms(entries)
    if usual_ms < MINUTE_MS // 2:
        entries, usual_ms = list(_by_minute(entries)), MINUTE_MS
    ends_ms = [entry.time_ms for entry in entries[1:]] + [entries[-1].time_ms + usual_ms]
    intervals = []
    for (time_ms, total, negative), end_ms in zip(entries, ends_ms, strict=True):
        width_ms = end_ms - time_ms if end_ms - time_ms < 1.5 * usual_ms else usual_ms
        intervals.append(Counts(time_ms, width_ms, total, 0 if negative is None else total, negative or 0))
    return intervals
