"""The parsing of dates and times, however a file spells them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal

from dateutil import parser

from goodword.domain.errors import BadRowError, GoodwordError
from goodword.domain.times import to_ms

DateOrder = Literal["dmy", "mdy"]

_DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?!\d)")
# 20260901 and 202609011200 are dates, and not Unix times.
_NUMBER = re.compile(r"(?!(?:\d{8}|20\d{10}|20\d{12})$)\d+(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 (a spreadsheet's times have no zone)
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "CDT": -5}
_ZONE_HOURS |= {"MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
# A date that parses differently under these two lacks its year, month or day.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001


def _order_shown(value: str) -> DateOrder | None:
    found = _DAY_AND_MONTH.search(value)
    if found and int(found[1]) > 12 >= int(found[3]):
        return "dmy"
    return "mdy" if found and int(found[3]) > 12 >= int(found[1]) else None


def _zone_offset(name: str | None, offset_seconds: int | None) -> int | None:
    if name and offset_seconds is None:
        if name not in _ZONE_HOURS:
            raise BadRowError(f"the time zone {name} is unknown or means several zones: write it as +HH:MM")
        return _ZONE_HOURS[name] * 3600
    return offset_seconds


def _from_number(number: float) -> datetime:
    if 20_000 < number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for units_per_second in (1, 1e3, 1e6):
        if 1e8 < number / units_per_second < 1e10:
            return datetime.fromtimestamp(number / units_per_second, UTC)
    raise ValueError(number)


class DateReader:
    """Reads one source's times. `all_values` is called at most once, to see how the source orders dates."""

    def __init__(
        self,
        order: DateOrder | None = None,
        timezone: tzinfo = UTC,
        all_values: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        self._order = order
        self._timezone = timezone
        self._all_values = all_values

    def __call__(self, value: str) -> int:
        """Parse a time. Raises BadRowError if it is none, and GoodwordError if its order is ambiguous."""
        try:
            moment = self._parse(value.strip())
            time_ms = to_ms(moment if moment.tzinfo else moment.replace(tzinfo=self._timezone))
        except (ValueError, OverflowError) as error:
            raise BadRowError(f"{value[:60]!r} is not a date and time") from error
        if time_ms < 0:
            raise BadRowError(f"{value[:60]!r} is before 1970")
        return time_ms

    def _parse(self, value: str) -> datetime:
        if len(value) > 100:
            raise ValueError(value)
        if _NUMBER.fullmatch(value):
            return _from_number(float(value.replace(",", ".")))
        if value.isdigit() and len(value) > 8:
            value = f"{value[:8]}T{value[8:]}"
        with suppress(ValueError):
            return datetime.fromisoformat(value)
        with suppress(ValueError):  # X's own spelling, which the general parser reads ten times more slowly
            return datetime.strptime(value, "%a %b %d %H:%M:%S %z %Y")
        # The general parser would read GMT+2 as POSIX does, as two hours behind.
        value = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", value)
        day_first = self._is_day_first(value)
        first, second = (
            parser.parse(value, default=default, dayfirst=day_first, tzinfos=_zone_offset)
            for default in _DEFAULTS
        )
        if first != second:
            raise ValueError(value)
        return first

    def _is_day_first(self, value: str) -> bool:
        found = _DAY_AND_MONTH.search(value)
        if not found or int(found[1]) == int(found[3]):
            return False
        if shown := _order_shown(value):
            return shown == "dmy"
        if self._order is None:
            orders = {order for order in map(_order_shown, self._all_values()) if order}
            if len(orders) != 1:
                raise GoodwordError(
                    f"{value!r} may be day first or month first: pass --date-order dmy or --date-order mdy"
                )
            self._order = orders.pop()
        return self._order == "dmy"
