from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodword.domain.errors import BadRowError
from goodword.domain.times import iso
from goodword.sources.files.dates import DateReader


@pytest.mark.parametrize(
    "value",
    [
        "2026-09-21T12:00:00Z",
        "2026-09-21 04:00:00 -0800",
        "Mon Sep 21 12:00:00 +0000 2026",
        "Mon, 21 Sep 2026 12:00:00 GMT",
        "21 September 2026 14:00 GMT+2",
        "21.09.2026 12:00",
        "9/21/26 12:00 PM",
        "2026/09/21 12:00",
        "202609211200",
        "20260921120000",
        "1789992000",
        "1789992000000",
        "46286.5",
        "46286.50",
    ],
)
def test_each_spelling_gives_the_same_time(value):
    assert iso(DateReader()(value)) == "2026-09-21T12:00:00Z"


@pytest.mark.parametrize("value", ["12:30", "March", "7", "2026-13-45", "1 Sep 2026 12:00 IST", "0001-01-01"])
def test_what_is_not_a_whole_time_is_rejected(value):
    with pytest.raises(BadRowError):
        DateReader()(value)


def test_a_time_with_no_zone_is_in_the_given_one():
    assert iso(DateReader(timezone=ZoneInfo("Europe/Paris"))("2026-09-21 14:00")) == "2026-09-21T12:00:00Z"


@given(st.integers(0, 4_000_000_000_000))
def test_our_own_times_round_trip(time_ms):
    assert DateReader()(iso(time_ms)) == time_ms
