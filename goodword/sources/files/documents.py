"""The streaming of a JSON file that is not one value a line: an array, or values over many lines."""

import json
import re
from collections.abc import Iterable, Iterator

from goodword.domain.errors import GoodwordError

MAX_VALUE_CHARACTERS = 100_000_000
_MIN_READ = 1_000_000
# Whatever stands between the values of a top-level array is skipped.
_GAP = re.compile(r"[\s,\[\]\ufeff]*")
# An error this near the end may be only a value that is cut in two.
_MAX_TOKEN_CHARACTERS = 20

_find_end = json.JSONDecoder(strict=False, parse_int=str, parse_float=str).raw_decode


def _more(pieces: Iterator[str], characters: int) -> str:
    taken = []
    for piece in pieces:
        taken.append(piece)
        if (characters := characters - len(piece)) <= 0:
            break
    return "".join(taken)


def json_values(pieces: Iterable[str], name: str) -> Iterator[tuple[int, str]]:
    """Yield the line number and text of each value, or of each item of a top-level array."""
    pieces, text, at, line = iter(pieces), "", 0, 1
    while True:
        start = _GAP.match(text, at).end()  # type: ignore[union-attr]
        line, at = line + text.count("\n", at, start), start
        try:
            _, end = _find_end(text, at)
        except RecursionError:
            raise GoodwordError(f"{name}, line {line}: the JSON is nested too deeply") from None
        except json.JSONDecodeError as error:
            is_cut = error.pos > len(text) - _MAX_TOKEN_CHARACTERS or error.msg.startswith("Unterminated")
            if len(text) - at > MAX_VALUE_CHARACTERS:
                raise GoodwordError(
                    f"{name}, line {line}: a value is longer than {MAX_VALUE_CHARACTERS:,} characters"
                ) from None
            if is_cut and (more := _more(pieces, max(_MIN_READ, len(text) - at))):
                text, at = text[at:] + more, 0
                continue
            if at == len(text):
                return
            line += text.count("\n", at, error.pos)
            raise GoodwordError(f"{name}, line {line}: not valid JSON, or cut short: {error.msg}") from None
        yield line, text[at:end]
        line, at = line + text.count("\n", at, end), end
