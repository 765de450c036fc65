"""The reading of posts from a file, from standard input, or from any lines of text."""

import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from pathlib import Path
from tempfile import TemporaryDirectory

from goodword.domain.clock import now_ms
from goodword.domain.errors import BadRowError, GoodwordError
from goodword.sources.batch import Input
from goodword.sources.files.dates import DateOrder, DateReader
from goodword.sources.files.fields import PostParser, dead_letter
from goodword.sources.files.layouts import raw_rows, workbook_rows
from goodword.sources.files.text import read_pieces, standard_input_pieces
from goodword.sources.files.workbooks import is_workbook
from goodword.sources.parsing import RawRow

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


class RowParser:
    """Converts one source's rows to inputs. Raises GoodwordError if the source as a whole can't be read."""

    def __init__(
        self, name: str, options: ReadOptions, all_times: Callable[[], Iterable[str]] = tuple
    ) -> None:
        read_time = (
            DateReader(options.date_order, options.timezone, all_times) if options.read_times else None
        )
        self._parse = PostParser(read_time, options.columns, options.live)
        self._name = name
        self._rejected_in_a_row = 0

    def __call__(self, raw_row: RawRow) -> Input:
        number, raw, row = raw_row
        if row is None:
            return None
        try:
            if isinstance(row, BadRowError):
                raise row
            post = self._parse(row, now_ms())
        except BadRowError as error:
            self._rejected_in_a_row += 1
            if self._rejected_in_a_row >= _MAX_REJECTED_IN_A_ROW:
                raise GoodwordError(
                    f"{self._name}: {_MAX_REJECTED_IN_A_ROW:,} rows in a row "
                    f"can't be read; line {number}: {error}"
                ) from error
            return dead_letter(self._name, number, error, raw, now_ms())
        except GoodwordError as error:
            raise GoodwordError(f"{self._name}, line {number}: {error}") from error
        self._rejected_in_a_row = 0
        return post


def parse_lines(lines: Iterable[str], name: str, options: ReadOptions) -> Iterator[Input]:
    yield from map(RowParser(name, options), raw_rows(lines, name, options.columns))


@contextmanager
def rereadable(name: str) -> Iterator[Path]:
    """Yield a path that can be read twice: the file, or a copy of standard input (`-`) or of a pipe."""
    if name != "-" and Path(name).is_file():
        yield Path(name)
        return
    with TemporaryDirectory(prefix="goodword-") as folder:
        path = Path(folder, STANDARD_INPUT if name == "-" else Path(name).name)
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as pipe, path.open("wb") as copy:
            shutil.copyfileobj(pipe, copy)
        yield path


def file_rows(path: Path, options: ReadOptions) -> Iterator[RawRow]:
    if is_workbook(path):
        return workbook_rows(path, options.columns)
    return raw_rows(read_pieces(path, options.encoding), path.name, options.columns)


def read_file(path: Path, options: ReadOptions) -> Iterator[Input]:
    def all_times() -> Iterator[str]:
        columns_in = PostParser(None, options.columns).columns_in
        for _, _, row in file_rows(path, options):
            if isinstance(row, dict) and (heading := columns_in(tuple(row)).get("created_at")):
                yield str(row[heading])

    return map(RowParser(path.name, options, all_times), file_rows(path, options))


def read_standard_input(options: ReadOptions) -> Iterator[Input]:
    return parse_lines(standard_input_pieces(STANDARD_INPUT, options.encoding), STANDARD_INPUT, options)
