"""Posts from CSV and JSON Lines."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from goodword.errors import BadRowError, GoodwordError
from goodword.records import DeadLetter, Post
from goodword.sources.dates import DateOrder, DateReader
from goodword.sources.fields import USUAL_COLUMNS, PostParser, dead_letter, decode_json_row
from goodword.sources.tables import column_name, read_table
from goodword.sources.text import read_lines, standard_input_lines
from goodword.times import now_ms

# A line number, the text as it was read, and a call that gives its values or raises BadRowError.
_RawRow = tuple[int, str, Callable[[], Mapping[str, object]]]
_MAX_REJECTED_IN_A_ROW = 1000
STANDARD_INPUT = "standard input"


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    date_order: DateOrder | None = None
    timezone: tzinfo = UTC
    # `analyze` has no use for times, so it is not stopped by one that can't be read.
    read_times: bool = True
    live: bool = False


def _named_cells(header: list[str], cells: list[str]) -> dict[str, object]:
    if any(map(str.strip, cells[len(header) :])):
        raise BadRowError(f"has {len(cells)} cells under {len(header)} headings: is a quote missing?")
    return dict(reversed(list(zip_longest(header, cells[: len(header)]))))


def _up_to_first_text(lines: Iterator[str]) -> list[str]:
    top = []
    for line in lines:
        top.append(line)
        if line.strip():
            return top
    return []


def _raw_rows(lines: Iterable[str], name: str, options: ReadOptions) -> Iterator[_RawRow]:
    lines = iter(lines)
    if not (top := _up_to_first_text(lines)):
        return
    if top[-1].strip() == "[" or top[-1].lstrip().startswith("[{"):
        raise GoodwordError(f"{name} is one JSON array: write one object a line, as `jq -c '.[]'` does")
    if top[-1].lstrip().startswith("{") or ".jsonl" in name or ".ndjson" in name:
        for number, line in enumerate(chain(top, lines), 1):
            if line.strip():
                yield number, line, partial(decode_json_row, line)
        return

    chosen = options.columns.get("text")
    text_names = {column_name(chosen)} if chosen else set(USUAL_COLUMNS["text"])
    table = read_table(chain(top, lines), lambda names: not text_names.isdisjoint(names))
    if table is None:
        raise GoodwordError(
            f"{name} is neither JSON Lines nor a table with a column called {chosen or 'text'}: it starts "
            f"{top[-1].strip()[:80]!r}. Name the column of text with --column text=NAME"
        )
    for heading in options.columns.values():
        if column_name(heading) not in map(column_name, table.header):
            raise GoodwordError(f"{name} has no column {heading!r}: it has {', '.join(table.header)[:300]}")
    for row in table.rows:
        yield row.line, row.raw, partial(_named_cells, table.header, row.cells)


def parse_lines(
    lines: Iterable[str], name: str, options: ReadOptions, all_times: Callable[[], Iterable[str]] = tuple
) -> Iterator[Post | DeadLetter]:
    """Raises GoodwordError where the source as a whole can't be read."""
    read_time = DateReader(options.date_order, options.timezone, all_times) if options.read_times else None
    parse = PostParser(read_time, options.columns, options.live)
    rejected_in_a_row = 0
    for number, raw, values in _raw_rows(lines, name, options):
        try:
            post = parse(values(), now_ms())
        except BadRowError as error:
            rejected_in_a_row += 1
            if rejected_in_a_row >= _MAX_REJECTED_IN_A_ROW:
                raise GoodwordError(
                    f"{name}: {rejected_in_a_row:,} rows in a row can't be read; line {number}: {error}"
                ) from error
            yield dead_letter(name, number, error, raw, now_ms())
        except GoodwordError as error:
            raise GoodwordError(f"{name}, line {number}: {error}") from error
        else:
            rejected_in_a_row = 0
            yield post


def read_file(path: Path, options: ReadOptions) -> Iterator[Post | DeadLetter]:
    def all_times() -> Iterator[str]:
        columns_in = PostParser(None, options.columns).columns_in
        for _, _, values in _raw_rows(read_lines(path, options.encoding), path.name, options):
            with suppress(BadRowError, KeyError):
                row = values()
                yield str(row[columns_in(tuple(row))["created_at"]])

    return parse_lines(read_lines(path, options.encoding), path.name, options, all_times)


def read_standard_input(options: ReadOptions) -> Iterator[Post | DeadLetter]:
    return parse_lines(standard_input_lines(options.encoding), STANDARD_INPUT, options)
