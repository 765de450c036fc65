"""Case folding, so that every way of writing a word compares equal."""

import re
import unicodedata
from functools import lru_cache

_SPACES = re.compile(r"\s{2,}|[^\S ]")
_OTHER_THAN_SMALL_ASCII = re.compile("[^\x00-@\\[-\x7f]+")
_IGNORED = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufe0f\ufeff]")
_PLAIN_PUNCTUATION = str.maketrans("’‘‐‑–", "''---")


@lru_cache(maxsize=20_000)
def fold_character(character: str) -> str:
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return _IGNORED.sub("", plain).translate(_PLAIN_PUNCTUATION)


def _fold_run(found: re.Match[str]) -> str:
    return "".join(map(fold_character, found[0]))


def fold(text: str) -> str:
    """One spelling for every letter case, Unicode form, accent and run of spaces."""
    folded = text.lower() if text.isascii() else _OTHER_THAN_SMALL_ASCII.sub(_fold_run, text)
    # Most texts have nothing to tidy, and these tests are far cheaper than the pattern.
    return folded if folded.isprintable() and "  " not in folded else _SPACES.sub(" ", folded)


def folded_offsets(text: str) -> list[int]:
    """For each character of `fold(text)`, its offset in `text`; then the length of `text`."""
    origins, after_space = [], False
    for offset, character in enumerate(text):
        for folded in fold_character(character):
            if not (after_space and folded.isspace()):
                origins.append(offset)
            after_space = folded.isspace()
    return [*origins, len(text)]
