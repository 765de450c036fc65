"""Delimited text as people save it: any usual delimiter, a title above the header, stray quotes."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from goodword.sources.text import MAX_LINE_CHARACTERS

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
    """The one spelling of a heading: `Full Text`, `full_text` and `FullText` are all `fulltext`."""
    return re.sub(r"[\W_]+", "", heading.casefold())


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


def read_table(lines: Iterable[str], is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first lines' widest header, or None. `is_header` gets each `column_name`."""
    lines = iter(lines)
    top, headers = [], []
    for index, line in enumerate(islice(lines, MAX_TITLE_LINES)):
        top.append(line)
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if is_header([column_name(cell) for cell in cells]):
                headers.append((cells, delimiter, index))
        # A title may be a lone word that is also a column's name. After a wider header, wait for no more.
        if any(sum(map(bool, cells)) > 1 for cells, _, _ in headers):
            break
    else:
        if not headers:
            return None
        index = headers[0][2]
    header, delimiter, _ = max(
        (split for split in headers if split[2] == index), key=lambda split: len(split[0])
    )
    if len(header) == 1:
        # With one column, a comma can only be part of the text.
        delimiter = "\x1f"
    return Table(header, _rows(chain(top[index + 1 :], lines), delimiter, index + 2, header))
