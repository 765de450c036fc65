"""The reading of delimited text as people save it: any usual delimiter, title lines, stray quotes."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from goodword.sources.parsing import MAX_LINE_CHARACTERS

_DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 30
csv.field_size_limit(MAX_LINE_CHARACTERS)


class Row(NamedTuple):
    line: int
    cells: list[str]
    raw: str


class Table(NamedTuple):
    header: list[str]
    # Empty rows and repeats of the header are left out. A row may have more or fewer cells than the header.
    rows: Iterator[Row]


def column_name(heading: str) -> str:
    """Normalise a heading: `Full Text`, `full_text` and `FullText` all become `fulltext`."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def find_columns(headings: Iterable[str], usual: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Map each field to its column's index. `usual` lists each field's column names, best first."""
    names = list(map(column_name, headings))
    places = {field: [names.index(name) for name in own if name in names] for field, own in usual.items()}
    return {field: found[0] for field, found in places.items() if found}


def choose_header(rows: Iterable[Row], is_header: Callable[[list[str]], bool]) -> Row | None:
    """Find the header, reading no further than it must. `is_header` gets each `column_name`."""
    lone = None
    for row in rows:
        if is_header(list(map(column_name, row.cells))):
            if sum(map(bool, row.cells)) > 1:
                return row
            # A title may be a lone word that is also a column's name.
            lone = lone or row
    return lone


def _rows(lines: Iterator[str], delimiter: str, number: int, header: list[str]) -> Iterator[Row]:
    taken: list[str] = []
    put_back: deque[str] = deque()

    def next_line() -> str:
        line = put_back.popleft() if put_back else next(lines, "")
        taken.append(line)
        return line

    while True:
        try:
            for cells in csv.reader(
                iter(next_line, ""), delimiter=delimiter, strict=True, skipinitialspace=True
            ):
                if cells != header and any(map(str.strip, cells)):
                    yield Row(number, cells, "".join(taken))
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            # The quote was part of the text. Read its line as typed, so that it can't swallow the next ones.
            first, *rest = filter(None, taken)
            put_back.extendleft(reversed(rest))
            taken.clear()
            yield Row(number, first.rstrip("\n").split(delimiter), first)
            number += 1


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def read_table(lines: Iterable[str], is_header: Callable[[list[str]], bool]) -> Table | None:
    """Read the table under a header in the first lines, if any. `is_header` gets each `column_name`."""
    lines = iter(lines)
    top: list[str] = []

    def splits() -> Iterator[Row]:
        for number, line in enumerate(islice(lines, MAX_TITLE_LINES), 1):
            top.append(line)
            widest_first = sorted((_split(line, each) for each in _DELIMITERS), key=len, reverse=True)
            yield from (Row(number, cells, line) for cells in widest_first)

    if (header := choose_header(splits(), is_header)) is None:
        return None
    delimiter = next(each for each in _DELIMITERS if _split(header.raw, each) == header.cells)
    if len(header.cells) == 1:
        # With one column, a comma can only be part of the text.
        delimiter = "\x1f"
    body = chain(top[header.line :], lines)
    return Table(header.cells, _rows(body, delimiter, header.line + 1, header.cells))
