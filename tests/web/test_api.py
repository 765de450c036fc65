from pathlib import Path

import pytest

from goodword.domain.alerts import DetectorState, Explanation
from goodword.domain.sources import SourceHealth
from goodword.domain.times import DAY_MS, HOUR_MS, iso
from tests.support import START_MS, made_up_mention
from tests.web.helpers import made_up_alert, take_store_down


def test_brands_include_the_silent_and_the_unconfigured(store, http):
    watch = DetectorState(key="Acme", time_ms=START_MS, learning=False, state="{}")
    store.write([made_up_mention(1), made_up_mention(2, brand="Initech"), watch])
    rows = http.get("/api/brands").json()
    assert [(row["brand"], row["mentions"], row["learning"], row["competitor"]) for row in rows] == [
        ("Acme", 1, False, False),
        ("Globex", 0, True, True),
        ("Initech", 1, True, False),
    ]


def test_trends_share_their_hours_and_hold_the_score_through_silence(store, http):
    later = START_MS + 2 * HOUR_MS
    store.write([made_up_mention(1), made_up_mention(2, "positive", later, brand="Globex")])
    acme, globex = (row["trend"] for row in http.get("/api/brands").json())
    assert acme == {
        "start": iso(START_MS), "scores": [417] * 3, "low": [83] * 3, "high": [750] * 3,
        "mentions": [1, 0, 0], "negative": [1, 0, 0], "positive": [0, 0, 0],
        "neutral": [0, 0, 0], "unscored": [0, 0, 0],
        "since": iso(START_MS), "until": iso(START_MS + 3 * HOUR_MS),
    }  # fmt: skip
    assert globex["scores"] == [None, None, 583]


def test_trend_and_last_day_end_at_the_newest_post(store, http):
    store.write([made_up_mention(1), made_up_mention(2, "positive", START_MS + 30 * DAY_MS)])
    acme = http.get("/api/brands").json()[0]
    assert acme["trend"]["scores"] == [417] * 167 + [500]
    assert acme["last_day"] == {
        "since": iso(START_MS + 29 * DAY_MS + HOUR_MS), "mentions": 1, "negative": 0, "neutral": 0,
        "positive": 1, "score_change": 83, "share_of_voice": 1,
        "unscored": 0, "until": iso(START_MS + 30 * DAY_MS + HOUR_MS),
    }  # fmt: skip


def test_mentions_come_newest_first_and_can_be_filtered(store, http):
    store.write(
        [
            made_up_mention(1, author="Pat"),
            made_up_mention(2, "positive", START_MS + HOUR_MS),
            made_up_mention(3, None, START_MS + 2 * HOUR_MS, brand="Globex"),
        ]
    )
    for query, ids in {
        "": "321",
        "limit=1": "3",
        "brand=Acme": "21",
        "label=positive": "2",
        "author=@PAT": "1",
        "since=2026-06-01T01:00:00": "32",
        "until=2026-06-01T00:00:00-01:00": "1",
    }.items():
        assert [row["id"] for row in http.get(f"/api/mentions?{query}").json()] == list(ids), query
    for query in ("limit=0", "limit=1001", "label=glum", "since=soon"):
        assert http.get(f"/api/mentions?{query}").status_code == 422, query


def test_advocates_come_best_first(store, http):
    store.write([made_up_mention(1, author="critic"), made_up_mention(2, "positive", author="fan")])
    assert [row["author"] for row in http.get("/api/advocates").json()] == ["fan", "critic"]
    assert http.get("/api/advocates?brand=Globex").json() == []


def test_an_old_open_alert_comes_before_newer_resolved_ones(store, http):
    resolved = [made_up_alert(f"over {n}", state="resolved", time_ms=START_MS + n) for n in (1, 2)]
    store.write([made_up_alert("open", brand="Globex"), *resolved])
    assert [row["id"] for row in http.get("/api/alerts?limit=2").json()] == ["open", "over 2"]
    assert [row["id"] for row in http.get("/api/alerts?brand=Globex").json()] == ["open"]


def test_an_alert_quotes_its_posts(store, http):
    mention = made_up_mention(1)
    store.write([mention, made_up_alert(explanation=Explanation(examples=(mention.key,)))])
    assert [post["text"] for post in http.get("/api/alerts/spike").json()["posts"]] == [mention.post.text]
    assert http.get("/api/alerts/other").status_code == 404


def test_acknowledging_and_muting_can_each_be_undone(store, http):
    store.write([made_up_alert()])
    for change, flags in (
        ({"acknowledged": True}, (True, False)),
        ({"muted": True}, (True, True)),
        ({"acknowledged": False}, (False, True)),
        ({"muted": False}, (False, False)),
    ):
        assert http.patch("/api/alerts/spike", json=change).status_code == 202
        row = http.get("/api/alerts/spike").json()
        assert (row["acknowledged"], row["muted"]) == flags
    assert http.patch("/api/alerts/spike", json={"mute": True}).status_code == 422
    assert http.patch("/api/alerts/other", json={"muted": True}).status_code == 404


def test_status_is_a_replay_only_until_a_live_source_starts(store, http):
    assert http.get("/api/status").json() == {
        "replay": False,
        "newest_post_at": None,
        "period_end": iso(HOUR_MS),
        "erased_at": None,
        "sources": [],
    }
    store.write([made_up_mention(1), SourceHealth(key="files", time_ms=START_MS, state="ended", replay=True)])
    assert http.get("/api/status").json() == {
        "replay": True,
        "newest_post_at": iso(START_MS),
        "period_end": iso(START_MS + HOUR_MS),
        "erased_at": None,
        "sources": [
            {"name": "files", "state": "ended", "since": iso(START_MS), "replay": True, "reason": None}
        ],
    }
    store.write([SourceHealth(key="stdin", time_ms=START_MS - 1, state="reading", replay=False)])
    assert not http.get("/api/status").json()["replay"]


def test_the_wall_outlives_an_outage_of_the_store(store, http):
    paths = [f"/api/{name}" for name in ("brands", "mentions", "advocates", "alerts", "status")]
    with pytest.MonkeyPatch.context() as patch:
        take_store_down(patch, store)
        assert {http.get(path).status_code for path in paths} == {503}
        assert http.get("/healthz").status_code == 200
    assert {http.get(path).status_code for path in paths} == {200}


def test_the_server_describes_itself(http):
    assert "/api/alerts/{alert_id}" in http.get("/api/openapi.json").json()["paths"]
    assert http.get("/docs").status_code == http.get("/redoc").status_code == 404
    assert "goodword_wall_clients" in http.get("/metrics").text


def test_every_answer_is_typed_and_every_route_is_documented(http):
    paths = http.get("/api/openapi.json").json()["paths"]
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text()
    for path, methods in paths.items():
        assert path.format(key="KEY", alert_id="ID") in manual
        content = methods.get("get", {}).get("responses", {}).get("200", {}).get("content", {})
        if path.startswith("/api/") and "application/json" in content:
            assert "$ref" in str(content), path
