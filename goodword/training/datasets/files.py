"""Reading the public data sets, whose larger files are gzipped."""

import csv
from collections.abc import Iterator
from pathlib import Path

from xopen import xopen


def read_text(path: Path, encoding: str = "utf-8") -> str:
    stored = path if path.exists() else path.with_name(f"{path.name}.gz")
    with xopen(stored, "rt", encoding=encoding, newline="") as file:
        return file.read()


def read_lines(path: Path) -> list[str]:
    return [line.rstrip("\r") for line in read_text(path).removesuffix("\n").split("\n")]


def read_tsv(path: Path) -> list[list[str]]:
    """Read the rows of a tab-separated file that has no quoting."""
    return [line.split("\t") for line in read_lines(path) if line]


def read_table(path: Path, delimiter: str = ",", encoding: str = "utf-8") -> Iterator[dict[str, str]]:
    return csv.DictReader(read_text(path, encoding).splitlines(keepends=True), delimiter=delimiter)
