"""The reading of a file, compressed or not, as lines of text."""

import io
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from goodword.domain.compression import open_bytes
from goodword.domain.errors import GoodwordError
from goodword.sources.parsing import MAX_LINE_CHARACTERS

_SAMPLE_BYTES = 4_000_000
# Among more than these, a short file with one accent is often taken for the wrong one.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "latin-1")


def _pieces_of(stream: io.TextIOWrapper, name: str) -> Iterator[str]:
    try:
        yield from iter(lambda: stream.readline(MAX_LINE_CHARACTERS + 1), "")
    except UnicodeError as error:
        raise GoodwordError(
            f"{name} is not {stream.encoding} text: name its encoding with --encoding"
        ) from error


def whole_lines(pieces: Iterable[str], name: str) -> Iterator[str]:
    """Yield lines that end in a line feed. A stray carriage return inside a line becomes a space."""
    for number, line in enumerate(pieces, 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise GoodwordError(f"{name}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters")
        yield line.lstrip("\ufeff").rstrip("\r\n").replace("\r", " ") + "\n"


def _encoding_of(start: bytes) -> str:
    import chardet  # slow to load, and most commands read no such file

    found = chardet.detect(
        start, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS, prefer_superset=not start.isascii()
    )["encoding"]
    return "utf-8" if found in ("ascii", None) else str(found)


def read_pieces(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Yield a file's lines unchanged, except that one over the limit comes in several pieces."""
    with open_bytes(path) as file:
        sample = file.read(_SAMPLE_BYTES)
    encoding, newline = encoding or _encoding_of(sample), "\n" if b"\n" in sample else "\r"
    with open_bytes(path) as file:
        yield from _pieces_of(io.TextIOWrapper(file, encoding, newline=newline), str(path))


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    return whole_lines(read_pieces(path, encoding), str(path))


def standard_input_pieces(name: str, encoding: str | None = None) -> Iterator[str]:
    # Not sys.stdin itself: a thread that is still waiting on that would abort the interpreter's exit.
    with open(sys.stdin.fileno(), encoding=encoding or "utf-8", newline="\n", closefd=False) as stream:
        yield from _pieces_of(stream, name)
