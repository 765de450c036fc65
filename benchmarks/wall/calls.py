"""The time of each API call: as the first of a new process, then again, and then while posts arrive."""

import statistics
import time
from typing import Any

import httpx

from benchmarks.wall.made_up import END_MS, word
from benchmarks.wall.serving import served
from goodword.config import Config
from goodword.domain.times import DAY_MS, MINUTE_MS, iso

_POSTS_A_SECOND = 200
_ROUNDS = 3
_OVERVIEW_TARGET_MS, _TARGET_MS, _ELASTICSEARCH_TARGET_MS = 100, 300, 500
# The largest, with a quarter of the mentions.
_BRAND = "brand=Brand1"
_FIGURES = ("scores", "labels", "aspects", "emotions", "stances", "advocates", "detractors")


def _own_period(days: int) -> str:
    """One that starts and ends on the half hour, as days in India do."""
    until_ms = END_MS - 3 * DAY_MS + 30 * MINUTE_MS
    return f"since={iso(until_ms - days * DAY_MS)}&until={iso(until_ms)}"


def _calls(http: httpx.Client) -> list[str]:
    def get(path: str) -> Any:
        return http.get(path).raise_for_status().json()

    label, post, alert = (
        get(f"labels?{_BRAND}")[0]["label"],
        get("mentions")[0]["key"],
        get("alerts")[0]["id"],
    )
    periods: tuple[str, ...] = ("", "&days=7", "&days=30", f"&{_own_period(7)}", f"&{_own_period(60)}")
    # Nearly half of the posts, and one in two hundred.
    periods += ("&label=negative", f"&q={word(200)}")
    return [
        *(
            "brands",
            "status",
            "sources",
            "alerts",
            f"alerts/{alert}",
            f"alerts/{alert}/timeline",
            "corrections",
        ),
        *(f"{name}{period}" for name in _FIGURES for period in ("", "?days=7")),
        *(
            f"{name}?{_BRAND}{period}"
            for name in (*_FIGURES, "timeline", "neighbourhood")
            for period in periods
        ),
        *(
            "mentions",
            f"mentions/{post}",
            "author?author=made_up_0",
            f"PATCH mentions/{post}",
            f"PATCH alerts/{alert}",
        ),
        *("complaints", "complaints?order=oldest", "complaints?brand=Brand30&days=1"),
        *("search", f"search?q={word(0)}", f"search?q={word(0)}+{word(1)}&label=negative&source=x&{_BRAND}"),
        *(
            f"search?q={word(40_000)}",
            f"search?{_BRAND}&says={label}",
            f"search?{_BRAND}&aspect=price&days=30",
        ),
    ]


def _time_ms(http: httpx.Client, call: str) -> float:
    path, started = call.removeprefix("PATCH "), time.perf_counter()
    if path == call:
        http.get(path).raise_for_status()
    else:
        http.patch(path, json={"muted": False} if "alerts" in path else {"handled": False}).raise_for_status()
    return 1000 * (time.perf_counter() - started)


def _target_ms(config: Config, call: str) -> int:
    if config.elasticsearch.url:
        return _ELASTICSEARCH_TARGET_MS
    return _OVERVIEW_TARGET_MS if call == "brands" else _TARGET_MS


def report_calls(config: Config, only: str) -> None:
    with httpx.Client(trust_env=False, timeout=600) as http:
        with served(config) as url:
            http.base_url = httpx.URL(f"{url}/api/")
            calls = [call for call in _calls(http) if only in call]
        first, busy = {}, {call: list[float]() for call in calls}
        for call in calls:
            with served(config) as url:
                http.base_url = httpx.URL(f"{url}/api/")
                # The server starts in a thread. This route touches no store.
                http.get(f"{url}/healthz")
                first[call] = _time_ms(http, call), _time_ms(http, call)
        with served(config, _POSTS_A_SECOND) as url:
            http.base_url = httpx.URL(f"{url}/api/")
            for call in _ROUNDS * calls:
                busy[call].append(_time_ms(http, call))
    print(f"\n| Call | First, ms | Again | At {_POSTS_A_SECOND} posts a second: median | Worst |")
    print("|---" * 5 + "|")
    figures = {call: (*first[call], statistics.median(busy[call]), max(busy[call])) for call in calls}
    for call, own in figures.items():
        print(f"| `{call}` |", " | ".join(f"{each:.0f}" for each in own), "|")
    for place, name in enumerate(("First", "Again", "Median", "Worst")):
        column = {call: own[place] for call, own in figures.items()}
        met = sum(time_ms < _target_ms(config, call) for call, time_ms in column.items())
        print(
            f"{name}: {met} of {len(column)} within their aim; "
            f"middle {statistics.median(column.values()):.0f}, slowest {max(column.values()):.0f}"
        )
