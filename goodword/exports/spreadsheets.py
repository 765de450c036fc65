"""Rows as CSV in which text stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping

import msgspec

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_CHARACTERS_A_CHUNK = 64_000


def _cell(value: object) -> object:
    if isinstance(value, list | tuple | dict):
        return msgspec.json.encode(value).decode()
    # A spreadsheet would run it as a formula.
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value


def csv_chunks(rows: Iterable[Mapping[str, object]]) -> Iterator[bytes]:
    """The header is the first row's names."""
    text = io.StringIO(newline="")
    writer = csv.writer(text)
    for number, row in enumerate(rows):
        if not number:
            # Without the byte order mark, Excel reads UTF-8 as Windows-1252.
            text.write("\ufeff")
            writer.writerow(row)
        writer.writerow(map(_cell, row.values()))
        if text.tell() > _CHARACTERS_A_CHUNK:
            yield text.getvalue().encode()
            text.seek(text.truncate(0))
    yield text.getvalue().encode()
