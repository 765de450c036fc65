"""The parsing of ids and counts, as people and spreadsheets write them."""

import re

from goodword.domain.errors import BadRowError

_WHOLE_NUMBER_AS_FLOAT = re.compile(r"(\d+)[.,]0+")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+")
_WITH_EXPONENT = re.compile(r"\d(?:[.,]\d+)?[eE]\+0?\d")
_COUNT = re.compile(r"(\d{1,3}(?:[,.'’\s]\d{3}){1,3}|\d{1,12})(?:[.,]0{1,2})?")
_SHORT_COUNT = re.compile(r"(\d{1,3}(?:\.\d+)?) ?([kKmM])")


def identifier(value: str | None) -> str | None:
    whole = value and _WHOLE_NUMBER_AS_FLOAT.fullmatch(value)
    return whole[1] if whole else value


def exact(identifier: str | None) -> str | None:
    """Return the id, or None if a spreadsheet has rounded it, since it then names many posts."""
    return None if identifier and _ROUNDED_ID.fullmatch(identifier) else identifier


def count(field: str, value: str | None) -> int | None:
    # A spreadsheet writes its errors with a # in front.
    if value is None or value.startswith("#"):
        return None
    if _WITH_EXPONENT.fullmatch(value):
        return round(float(value.replace(",", ".")))
    if found := _COUNT.fullmatch(value):
        return int(re.sub(r"\D", "", found[1]))
    if found := _SHORT_COUNT.fullmatch(value):
        return round(float(found[1]) * (1e3 if found[2] in "kK" else 1e6))
    raise BadRowError(f"{field} is {value[:40]!r}, which is not a count")
