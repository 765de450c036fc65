"""A file, compressed or not, as lines of text."""

import io
import lzma
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes
from xopen import xopen

from goodword.errors import GoodwordError

MAX_LINE_CHARACTERS = 2_000_000
_SAMPLE_BYTES = 4_000_000


def _lines_of(stream: io.TextIOWrapper, name: str) -> Iterator[str]:
    """Lines that end in a line feed. A stray carriage return inside a line becomes a space."""
    try:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise GoodwordError(f"{name}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters")
            yield line.lstrip("\ufeff").rstrip("\r\n").replace("\r", " ") + "\n"
    except UnicodeError as error:
        raise GoodwordError(
            f"{name} is not {stream.encoding} text: name its encoding with --encoding"
        ) from error


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    try:
        with xopen(path, "rb", threads=0) as file:
            sample = file.read(_SAMPLE_BYTES)
        if len(sample) == _SAMPLE_BYTES:
            # A character that is cut in half would rule its own encoding out.
            sample = sample[: sample.rfind(b"\n") // 2 * 2].rstrip(bytes(range(128, 256)))
        guess = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
        newline = "\n" if b"\n" in sample else "\r"
        with xopen(path, "rb", threads=0) as file:
            chosen = encoding or (guess.encoding if guess else "utf_8")
            yield from _lines_of(io.TextIOWrapper(file, chosen, newline=newline), str(path))
    except (EOFError, lzma.LZMAError, zlib.error) as error:
        raise GoodwordError(f"{path} is damaged or cut short: {error}") from error


def standard_input_lines(encoding: str | None = None) -> Iterator[str]:
    # Not sys.stdin itself: a thread that is still waiting on that would abort the interpreter's exit.
    with open(sys.stdin.fileno(), encoding=encoding or "utf-8", newline="\n", closefd=False) as stream:
        yield from _lines_of(stream, "standard input")
