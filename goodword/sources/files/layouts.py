"""The detection of a source's layout, and its splitting into rows of named values."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice, starmap, zip_longest
from pathlib import Path

from goodword.domain.errors import BadRowError, GoodwordError
from goodword.sources.files.documents import json_values
from goodword.sources.files.fields import USUAL_COLUMNS, PostParser
from goodword.sources.files.reviews import ReviewParser
from goodword.sources.files.tables import MAX_TITLE_LINES, Table, column_name, read_table
from goodword.sources.files.text import whole_lines
from goodword.sources.files.workbooks import read_sheets
from goodword.sources.parsing import MAX_LINE_CHARACTERS, RawRow
from goodword.sources.registry import NETWORKS
from goodword.sources.unpacking import Unpacker

_ARRAY_START = re.compile(r"\[\s*(\{|\]|$)")
# The first line of an object that goes on: it ends where no line of JSON Lines could.
_OPEN_OBJECT = re.compile(r"\{.*[{\[,]|\{", re.DOTALL)
_JSON_LINES_NAME = re.compile(r"\.(jsonl|ndjson)\b", re.IGNORECASE)
_MARKUP = re.compile(r'\s*(\[?\{\s*("|$)|<\?xml|<!doctype|<html|<rss)', re.IGNORECASE)
_TABLE_NAME = re.compile(r"\.[ct]sv\b", re.IGNORECASE)


def new_unpacker(columns: Mapping[str, str] = {}) -> Unpacker:
    """Make an unpacker that knows every network's JSON, for one source."""
    parsers = [network.parser() for network in NETWORKS.values() if network.parser]
    return Unpacker([*parsers, ReviewParser()], PostParser(None, columns).columns_in)


def _json_rows(texts: Iterable[tuple[int, str]], columns: Mapping[str, str]) -> Iterator[RawRow]:
    return chain.from_iterable(starmap(new_unpacker(columns).rows, texts))


def _numbered(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def _header_test(columns: Mapping[str, str]) -> Callable[[list[str]], bool]:
    names = {column_name(columns["text"])} if "text" in columns else set(USUAL_COLUMNS["text"])
    return lambda cells: not names.isdisjoint(cells)


def _table_rows(table: Table, name: str, columns: Mapping[str, str]) -> Iterator[RawRow]:
    header = table.header
    for heading in columns.values():
        if column_name(heading) not in map(column_name, header):
            raise GoodwordError(f"{name} has no column {heading!r}: it has {', '.join(header)[:300]}")
    for line, cells, raw in table.rows:
        if any(map(str.strip, cells[len(header) :])):
            reason = f"has {len(cells)} cells under {len(header)} headings: is a quote missing?"
            yield line, raw, BadRowError(reason)
        else:
            yield line, raw, dict(reversed(list(zip_longest(header, cells[: len(header)]))))


def _no_text_column(name: str, columns: Mapping[str, str], start: str = "") -> GoodwordError:
    shown = start and f": it starts {start[:80]!r}"
    return GoodwordError(
        f"{name} has no column called {columns.get('text', 'text')}{shown}. "
        "Name the column of text with --column text=NAME"
    )


def _is_prose(top: list[str]) -> bool:
    """Tell prose from binary data, and from a table whose text column was not found."""
    lines = [line for line in top if line.strip()]
    first_cells = re.split(r"[,;|]", lines[0].strip())
    has_headings = len(first_cells) > 1 and all(
        re.fullmatch(r'"?\w[\w ]{0,29}"?', cell) for cell in first_cells
    )
    return not (
        has_headings or all("\t" in line.strip() for line in lines) or any("\0" in line for line in lines)
    )


def _text_rows(lines: Iterator[str], name: str, columns: Mapping[str, str]) -> Iterator[RawRow]:
    seen: list[str] = []

    def recording() -> Iterator[str]:
        for line in islice(lines, MAX_TITLE_LINES):
            seen.append(line)
            yield line
        yield from lines

    table = read_table(recording(), _header_test(columns))
    first = next(line.strip() for line in chain(seen, ["?"]) if line.strip())
    may_be_prose = not columns and not _TABLE_NAME.search(name)
    # In prose, a line further down that happens to be "Review" is no heading.
    if table and (len(table.header) > 1 or not may_be_prose or first.strip('"') == table.header[0].strip()):
        return _table_rows(table, name, columns)
    if markup := next((line for line in seen if _MARKUP.match(line)), None):
        raise GoodwordError(
            f"{name} holds JSON or XML ({markup.strip()[:40]!r}), but does not start as JSON: {first[:40]!r}"
        )
    if not may_be_prose or not _is_prose([*seen, first]):
        raise _no_text_column(name, columns, first)
    return ((number, line, {"text": line.strip()}) for number, line in _numbered(chain(seen, lines)))


def raw_rows(pieces: Iterable[str], name: str, columns: Mapping[str, str]) -> Iterator[RawRow]:
    """Split JSON, JSON Lines, a delimited table, or plain text with a post a line, into rows."""
    pieces, top = iter(pieces), []
    for piece in pieces:
        top.append(piece)
        if first := piece.lstrip("\ufeff").strip():
            break
    else:
        return iter(())
    is_named_lines = _JSON_LINES_NAME.search(name)
    goes_on = _OPEN_OBJECT.fullmatch(first) or (first[0] == "{" and len(piece) > MAX_LINE_CHARACTERS)
    if _ARRAY_START.match(first) or (goes_on and not is_named_lines):
        return _json_rows(json_values(chain(top, pieces), name), columns)
    lines = whole_lines(chain(top, pieces), name)
    if first[0] == "{" or is_named_lines:
        return _json_rows(_numbered(lines), columns)
    return _text_rows(lines, name, columns)


def workbook_rows(path: Path, columns: Mapping[str, str]) -> Iterator[RawRow]:
    table = None
    for table in read_sheets(path, _header_test(columns)):
        yield from _table_rows(table, path.name, columns)
    if table is None:
        raise _no_text_column(path.name, columns)
