"""The reading of Excel and OpenDocument workbooks as tables."""

import io
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from goodword.domain.compression import open_bytes
from goodword.domain.errors import GoodwordError
from goodword.sources.files.tables import MAX_TITLE_LINES, Row, Table, choose_header

MAX_WORKBOOK_BYTES = 1_000_000_000
_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
# A spreadsheet keeps 15 digits of a number.
_MIN_ROUNDED = 1e15


def is_workbook(path: Path) -> bool:
    return (
        not _SUFFIXES.isdisjoint(suffix.lower() for suffix in path.suffixes[-2:])
        and path.suffix.lower() != ".csv"
    )


def _text(cell: object) -> str:
    if isinstance(cell, int | float) and not isinstance(cell, bool) and float(cell).is_integer():
        return str(int(cell)) if abs(cell) < _MIN_ROUNDED else f"{cell:.14E}"
    return str(cell).replace("\r\n", "\n")


def _table(cells: Iterator[list[str]], is_header: Callable[[list[str]], bool]) -> Table | None:
    rows = [Row(line, row, "\t".join(row)) for line, row in enumerate(cells, 1) if any(map(str.strip, row))]
    if (header := choose_header(rows[:MAX_TITLE_LINES], is_header)) is None:
        return None
    return Table(header.cells, (row for row in rows if row.line > header.line and row.cells != header.cells))


def read_sheets(path: Path, is_header: Callable[[list[str]], bool]) -> Iterator[Table]:
    """Yield the table of each sheet that has one."""
    from python_calamine import CalamineError, CalamineWorkbook

    with open_bytes(path, unzip=False) as file:
        content = io.BytesIO(file.read(MAX_WORKBOOK_BYTES + 1))
    members = zipfile.ZipFile(content).infolist() if zipfile.is_zipfile(content) else []
    if max(len(content.getbuffer()), sum(member.file_size for member in members)) > MAX_WORKBOOK_BYTES:
        raise GoodwordError(f"{path} holds more than {MAX_WORKBOOK_BYTES:,} bytes: save it as CSV")
    content.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(content)
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            if table := _table((list(map(_text, row)) for row in rows), is_header):
                yield table
    except CalamineError as error:
        raise GoodwordError(f"{path} can't be read as a workbook: {error}") from error
