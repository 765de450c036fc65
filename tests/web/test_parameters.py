"""Bad and extreme parameters give a result or a clear refusal, on every route."""

import pytest

from benchmarks.wall.made_up import made_up_mentions
from tests.web.helpers import made_up_alert

FIRST, LAST = "0001-01-01T00:00:00", "9999-12-31T23:59:59.999"
TEXTS = ("", " ", "\0", "a\0b", '"*(\\%', "\t/\n", "😡", "é" * 1000)
TEXT_FILTERS = ("q", "source", "author", "says", "aspect", "category", "term", "emotion", "entity")
PERIODS = [
    *(
        {end: time + zone}
        for end in ("since", "until")
        for time in (FIRST, LAST)
        for zone in ("", "+14:00", "-12:00")
    ),
    {"since": FIRST, "until": LAST},
    {"since": FIRST, "until": "0001-01-01T00:00:01"},
    {"since": "9999-12-31", "until": f"{LAST}-12:00"},
    {"since": FIRST, "until": LAST, "minutes": 144_000_000},
    *(
        {"until": until, "days": days}
        for until in (FIRST, "0001-01-02", f"{LAST}-12:00")
        for days in (1, 100_000)
    ),
    *({"days": days} for days in (1e-12, 1e-5, 100_000, 100_001, "inf", -1)),
    {"since": "1e30"},
    {"since": "2026-09-02", "until": "2026-09-01"},
]
OTHERS = [
    *({name: text} for name in ("brand", *TEXT_FILTERS) for text in TEXTS),
    dict.fromkeys(TEXT_FILTERS, "a"),
    {"brand": "Nobody"},
    {"brand": "Nobody", "says": "rude staff", "label": "negative", "days": 1},
    *({"brand": [f"b{n}" for n in range(count)], "says": "a"} for count in (200, 201)),
    {"polarity": "negative"},
    {"limit": 10**30},
    {"offset": 10_000, "limit": 1000, "minutes": 1},
    *({"after": after} for after in ("-999999999999999_a", "999999999999999_\0", "1_")),
]


@pytest.mark.slow
@pytest.mark.parametrize("requests", [PERIODS, OTHERS], ids=["periods", "others"])
@pytest.mark.parametrize("mentions", [0, 60])
def test_every_route(store, http, mentions, requests):
    store.write(made_up := list(made_up_mentions(mentions, days=3, brands=2)))
    store.write([made_up_alert(brand=each.brand) for each in made_up[:1]])
    for path, methods in http.get("/api/openapi.json").json()["paths"].items():
        taken = {each["name"] for each in methods.get("get", {}).get("parameters", ())}
        usual = {"brand": "Brand1"} if path in ("/api/timeline", "/api/neighbourhood") else {}
        usual |= {"author": "made_up_1"} if path == "/api/author" else {}
        for parameters in requests:
            if taken & parameters.keys():
                result = http.get(path, params=usual | parameters)
                assert result.is_success or (result.is_client_error and result.json()["detail"]), result.url


@pytest.mark.parametrize("key", ["%00", "%ff", "%ed%a0%80", "a/b", "x" * 5000], ids=lambda key: key[:9])
def test_an_odd_key_is_not_found(http, key):
    for path in (f"/api/mentions/{key}", f"/api/alerts/{key}"):
        assert http.get(path).status_code == http.patch(path, json={}).status_code == 404
    assert http.get(f"/api/alerts/{key}/timeline").status_code == 404
