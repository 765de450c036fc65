"""Results on stdout, and progress on stderr."""

import csv
import io
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import msgspec
from tqdm import tqdm

from goodword.records import Fate, Record

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_SKIPS: tuple[Fate, ...] = ("no brand", "own post", "erased author", "withdrawn", "not a post")


def write_json_lines(rows: Iterable[object]) -> None:
    sys.stdout.buffer.writelines(msgspec.json.encode(row) + b"\n" for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, list | tuple | dict):
        return msgspec.json.encode(value).decode()
    # A spreadsheet would run it as a formula.
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value


def write_csv(rows: Iterable[Mapping[str, object]]) -> None:
    rows = iter(rows)
    if (first := next(rows, None)) is None:
        return
    # Without the byte order mark, Excel reads UTF-8 as Windows-1252.
    stream = io.TextIOWrapper(sys.stdout.buffer, "utf-8-sig", newline="")
    writer = csv.writer(stream)
    writer.writerow(first)
    writer.writerows(map(_cell, row.values()) for row in chain([first], rows))
    stream.detach()


def write_rows(rows: Iterable[Mapping[str, object]], form: str) -> None:
    (write_csv if form == "csv" else write_json_lines)(rows)


def progress_bar(total: int | None = None) -> "tqdm[Any]":
    """Shown only on a terminal."""
    return tqdm(total=total, unit=" posts", disable=None, leave=False)


def with_progress(records: Iterable[Record], total: int | None = None) -> Iterable[Record]:
    return tqdm(records, total=total, unit=" records", disable=None, leave=False)


def summary(fates: Counter[Fate]) -> str:
    reasons = ", ".join(f"{reason}: {fates[reason]:,}" for reason in _SKIPS if fates[reason])
    skipped = f"{sum(fates[reason] for reason in _SKIPS):,} skipped" + (f" ({reasons})" if reasons else "")
    deletions = f"{fates['deletion']:,} deletions, " if fates["deletion"] else ""
    return (
        f"{fates.total():,} read: {fates['stored']:,} stored, {fates['repeated']:,} repeated, {skipped}, "
        f"{deletions}{fates['rejected']:,} rejected"
    )
