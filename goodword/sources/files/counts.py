"""The reading of a CSV file of counts into the intervals that the detectors take."""

import logging
import re
import statistics
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, tzinfo
from itertools import chain, pairwise
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from goodword.detection.counts import Counts
from goodword.domain.errors import BadRowError, GoodwordError
from goodword.domain.times import DAY_MS, MINUTE_MS, iso
from goodword.sources.files.dates import DateOrder, DateReader
from goodword.sources.files.tables import Row, Table, find_columns, read_table
from goodword.sources.files.text import read_lines
from goodword.store.scratch import scratch_database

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


class History:
    """A file's rows as intervals, oldest first. They are on disk, and can be read any number of times."""

    def __init__(self, database: Connection) -> None:
        self._database = database
        self._rows = "SELECT time_ms, total, negative FROM entries"
        self._usual_ms = _usual_width_ms(entry.time_ms for entry in self._entries())
        if self._usual_ms < MINUTE_MS // 2:
            self._usual_ms = MINUTE_MS
            minute = f"time_ms - time_ms % {MINUTE_MS}"
            self._rows = f"SELECT {minute}, sum(total), sum(negative) FROM entries GROUP BY 1"

    def _entries(self) -> Iterator[_Entry]:
        return map(_Entry._make, self._database.execute(f"{self._rows} ORDER BY 1"))

    def __len__(self) -> int:
        return int(self._database.execute(f"SELECT count(*) FROM ({self._rows})").fetchone()[0])

    def __iter__(self) -> Iterator[Counts]:
        sentinel = _Entry(sys.maxsize, 0, None)
        for (time_ms, total, negative), following in pairwise(chain(self._entries(), [sentinel])):
            step_ms = following.time_ms - time_ms
            width_ms = step_ms if step_ms < 1.5 * self._usual_ms else self._usual_ms
            yield Counts(time_ms, width_ms, total, 0 if negative is None else total, negative or 0)


def _add(database: Connection, entry: _Entry, line: int) -> bool:
    """Insert an entry, and return False if it is a repeat."""
    if database.execute("INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?)", (*entry, line)).rowcount:
        return True
    *first, line = database.execute("SELECT * FROM entries WHERE time_ms = ?", (entry.time_ms,)).fetchone()
    if _Entry(*first) != entry:
        raise BadRowError(f"line {line} has other counts for {iso(entry.time_ms)}: keep one row a time")
    return False


def _table(path: Path, encoding: str | None) -> tuple[Table, dict[str, int]]:
    table = read_table(read_lines(path, encoding), lambda names: _columns(names) is not None)
    if not table or not (columns := _columns(table.header)):
        raise GoodwordError(f"{path} needs the header timestamp,total,negative or timestamp,value")
    return table, columns


@contextmanager
def open_history(
    path: Path, encoding: str | None = None, date_order: DateOrder | None = None, timezone: tzinfo = UTC
) -> Iterator[History]:
    """Read a file of counts. Raises GoodwordError at the first row that can't be trusted."""
    table, columns = _table(path, encoding)
    if "negative" not in columns and len(list(filter(None, table.header))) > 2:
        log.warning("%s has no column named negative, so only its volume is judged", path)

    def all_times() -> Iterator[str]:
        return (_cell(row, columns["timestamp"]) for row in _table(path, encoding)[0].rows)

    read_time, is_new = DateReader(date_order, timezone, all_times), Counter[bool]()
    with scratch_database(
        "CREATE TABLE entries (time_ms INTEGER PRIMARY KEY, total, negative, line)"
    ) as database:
        for row in table.rows:
            try:
                if any(map(str.strip, row.cells[len(table.header) :])):
                    raise BadRowError(f"it has {len(row.cells)} cells under a header of {len(table.header)}")
                is_new[_add(database, _entry(row, columns, read_time), row.line)] += 1
            except BadRowError as error:
                raise GoodwordError(f"{path}, line {row.line}: {error}") from error
        if not is_new:
            raise GoodwordError(f"{path} has no rows of counts under its header")
        if repeats := is_new[False]:
            log.warning("%s: rows that repeat another, and count once: %s", path, f"{repeats:,}")
        yield History(database)


def read_history(path: Path) -> list[Counts]:
    with open_history(path) as history:
        return list(history)


def with_empty_intervals(history: History | list[Counts]) -> Iterator[Counts]:
    """Fill in the zeros that a file leaves out.

    A file that does write its zeros has lost any rows that it lacks. Those, and silences of over a day,
    stay gaps.
    """
    omits_zeros = all(counts.total for counts in history)
    end_ms = next((counts.start_ms for counts in history), 0)
    for counts in history:
        if omits_zeros and counts.start_ms - end_ms <= DAY_MS:
            for start_ms in range(end_ms, counts.start_ms, counts.width_ms):
                yield Counts(start_ms, min(counts.width_ms, counts.start_ms - start_ms), 0, 0, 0)
        yield counts
        end_ms = counts.end_ms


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


def _usual_width_ms(times_ms: Iterable[int]) -> int:
    steps_ms = Counter(later - earlier for earlier, later in pairwise(times_ms)) or Counter([MINUTE_MS])
    shortest_ms = min(steps_ms)
    # A sparse file lies on a grid. One whose times jitter, or follow the clocks' change, does not.
    on_grid = all(step_ms % shortest_ms == 0 for step_ms in steps_ms)
    return shortest_ms if on_grid else statistics.median_low(steps_ms.elements())
