"""Results on stdout, and progress on stderr."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from tqdm import tqdm

from goodword.domain.batching import batched
from goodword.domain.posts import Outcome
from goodword.domain.records import Record
from goodword.exports.spreadsheets import csv_chunks

_ROWS_A_WRITE = 500
_SKIPS: tuple[Outcome, ...] = ("no brand", "own post", "erased author", "withdrawn", "not a post")


def write_json_lines(rows: Iterable[object]) -> None:
    sys.stdout.buffer.writelines(msgspec.json.encode(row) + b"\n" for row in rows)


def write_rows(rows: Iterable[Mapping[str, object]], form: str) -> None:
    if form == "csv":
        sys.stdout.buffer.writelines(csv_chunks(rows))
    else:
        sys.stdout.buffer.writelines(map(msgspec.json.Encoder().encode_lines, batched(rows, _ROWS_A_WRITE)))


def progress_bar(total: int | None = None) -> "tqdm[Any]":
    """Shown only on a terminal."""
    return tqdm(total=total, unit=" posts", disable=None, leave=False)


def with_progress(records: Iterable[Record], total: int | None = None) -> Iterable[Record]:
    return tqdm(records, total=total, unit=" records", disable=None, leave=False)


def summary(outcomes: Counter[Outcome]) -> str:
    reasons = ", ".join(f"{reason}: {outcomes[reason]:,}" for reason in _SKIPS if outcomes[reason])
    skipped = f"{sum(outcomes[reason] for reason in _SKIPS):,} skipped" + (f" ({reasons})" if reasons else "")
    deletions = f"{outcomes['deletion']:,} deletions, " if outcomes["deletion"] else ""
    return (
        f"{outcomes.total():,} read: {outcomes['stored']:,} stored, {outcomes['repeated']:,} repeated, "
        f"{skipped}, {deletions}{outcomes['rejected']:,} rejected"
    )
