import argparse
import gzip
import json
from datetime import UTC, datetime

import pytest

from goodword.cli import backtest
from goodword.detection.counts import Counts
from goodword.domain.errors import GoodwordError
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, iso
from goodword.sources.files.counts import read_history, with_empty_intervals

START_MS = 1_768_435_200_000  # 15 January 2026
HEADER = "timestamp,total,negative"
CRISIS_ROW = 600
ROWS = [
    (START_MS + row * 5 * MINUTE_MS, *((1200, 1000) if 0 <= row - CRISIS_ROW < 12 else (40, 10)))
    for row in range(800)
]
LINES = [f"{iso(time_ms)},{total},{negative}" for time_ms, total, negative in ROWS]


@pytest.fixture
def write(tmp_path):
    def write(lines, name="Acme.csv", encoding="utf-8"):
        data = "".join(f"{line}\n" for line in lines).encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return write


@pytest.fixture
def alerts_of(capsys):
    def alerts_of(*arguments):
        parser = argparse.ArgumentParser()
        backtest.add_arguments(parser)
        backtest.run(parser.parse_args(map(str, arguments)))
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return alerts_of


def test_each_incident_is_one_line(write, alerts_of):
    spike, surge = alerts_of(write([HEADER, *LINES]))
    assert spike.pop("id") != surge["id"]
    assert "2026-01-17T03:55:00Z" <= spike.pop("resolved_at") <= "2026-01-17T05:15:00Z"
    assert spike == {
        "brand": "Acme",
        "kind": "negative_spike",
        "state": "resolved",
        "severity": "critical",
        "since": "2026-01-17T02:00:00Z",
        "opened_at": "2026-01-17T02:00:00Z",
        "observed": 1000,
        "expected": pytest.approx(200 / 3, abs=1),
    }
    assert surge["kind"] == "volume_surge"


def test_an_incident_may_still_be_open_at_the_end(write, alerts_of):
    spike, _ = alerts_of(write([HEADER, *LINES[: CRISIS_ROW + 3]]), "--brand", "Other")
    assert (spike["brand"], spike["state"], spike["resolved_at"]) == ("Other", "open", None)


def test_volume_alone_gives_surges_at_the_rows_own_times(write, alerts_of):
    lines = [f"{iso(time_ms + 53_000)},{total}" for time_ms, total, _ in ROWS]
    [surge] = alerts_of(write(["timestamp,value", *lines]))
    assert (surge["kind"], surge["opened_at"]) == ("volume_surge", "2026-01-17T02:00:53Z")


def test_other_spellings_give_the_same_alerts(write, alerts_of):
    expected = alerts_of(write([HEADER, *LINES]))
    assert alerts_of(write([HEADER, *LINES], "Acme.csv.gz")) == expected
    assert alerts_of(write([HEADER, *reversed(LINES), *LINES[500:700]])) == expected
    spreadsheet = ["Weekly report", "", "Negative;Date;Total"] + [
        f"{negative}.0;{datetime.fromtimestamp(time_ms / 1000 + 3600, UTC):%d/%m/%Y %H:%M};{total:,}"
        for time_ms, total, negative in ROWS
    ]
    assert alerts_of(write(spreadsheet, encoding="utf-16"), "--timezone", "Europe/Paris") == expected


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "needs the header"),
        (["when,what", "1,2"], "needs the header"),
        ([HEADER], "no rows"),
        ([HEADER, "soon,1,0"], "line 2: 'soon' is not a date"),
        ([HEADER, "2026-01-01,1"], "line 2: the negative count is ''"),
        ([HEADER, "2026-01-01,1,200,7"], "line 2: it has 4 cells"),
        ([HEADER, "2026-01-01,1,2"], "line 2: 2 negative is more than the total of 1"),
        ([HEADER, "2026-01-01,1,0", "2026-01-01,2,0"], "line 3: line 2 has other counts"),
        ([HEADER, "01/02/2026,1,0"], "--date-order"),
        *(
            ([HEADER, f"2026-01-01,{cell},0"], "whole number")
            for cell in ("-1", "nan", "1.5", "1.000", "9" * 30)
        ),
    ],
)
def test_a_bad_file_gets_one_clear_line(write, lines, message):
    with pytest.raises(GoodwordError, match=message):
        read_history(write(lines))


@pytest.mark.parametrize("cell", ["1200", "1200.0", '"1,200"', "1 200", "1.2e+03"])
def test_a_count_has_many_spellings(write, cell):
    assert read_history(write([HEADER, f"2026-01-01,{cell},0"]))[0].total == 1200


def intervals_of(write, rows):
    lines = [f"{iso(START_MS + after_ms)},{total}" for after_ms, total in rows]
    return list(with_empty_intervals(read_history(write(["timestamp,value", *lines]))))


def test_a_file_without_zeros_has_left_them_out(write):
    intervals = intervals_of(write, [(0, 1), (HOUR_MS, 2), (4 * HOUR_MS, 3), (3 * DAY_MS, 4)])
    assert [counts.total for counts in intervals] == [1, 2, 0, 0, 3, 4]
    assert {counts.width_ms for counts in intervals} == {HOUR_MS}


def test_a_file_with_zeros_has_lost_the_rows_that_it_lacks(write):
    intervals = intervals_of(write, [(0, 1), (HOUR_MS, 0), (4 * HOUR_MS, 3)])
    assert [counts.total for counts in intervals] == [1, 0, 3]


def test_times_that_jitter_leave_no_gaps(write):
    intervals = intervals_of(write, [(0, 1), (61_000, 1), (120_000, 1), (180_000, 1)])
    assert [counts.width_ms for counts in intervals] == [61_000, 59_000, 60_000, 60_000]


def test_rows_of_seconds_are_added_up_by_minute(write):
    intervals = intervals_of(write, [(second * 1000, 2) for second in range(60)])
    assert intervals == [Counts(START_MS, MINUTE_MS, 120, 0, 0)]


def test_a_history_too_short_to_judge_says_so(write, alerts_of, caplog):
    assert alerts_of(write([HEADER, *LINES[:5]])) == []
    assert "too short or too quiet to judge sentiment" in caplog.text


@pytest.mark.parametrize("lines", [[HEADER, *LINES], ["timestamp,value", "2026-01-01,3"]])
def test_the_plot_is_a_png(write, alerts_of, tmp_path, lines):
    pytest.importorskip("matplotlib")
    alerts_of(write(lines), "--plot", tmp_path / "alerts.png", "--brand", "$AAPL_$")
    assert (tmp_path / "alerts.png").read_bytes().startswith(b"\x89PNG")
