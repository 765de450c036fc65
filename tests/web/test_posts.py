"""Search, corrections and the list to answer, over HTTP."""

import csv
import io

from goodword.domain.commands import Forget
from goodword.domain.times import HOUR_MS
from goodword.pipeline.commands import apply
from tests.store.samples import mention
from tests.web.helpers import listen, receive


def ids(rows):
    return [row["id"] for row in rows]


def test_a_search_pages_through_all_its_matches(store, http):
    store.write([mention(n, n // 3, text=f"{'lost' if n else 'found'} parcel") for n in range(8)])
    seen, parameters = [], {"q": "Parcel lost", "limit": 3}
    while parameters.get("after", True):
        page = http.get("/api/search", params=parameters).json()
        assert page["total"] == 7
        seen, parameters["after"] = seen + ids(page["mentions"]), page["next"]
    assert sorted(seen) == list("1234567")
    assert http.get("/api/sources").json() == [{"source": "other", "posts": 8}]
    too_many_words = "+".join(map(str, range(21)))
    for query in ("after=soon", f"q={too_many_words}", "since=2026-01-02&until=2026-01-01"):
        assert http.get(f"/api/search?{query}").status_code == 422, query


def test_the_download_has_every_match_and_no_formula(store, http):
    store.write([mention(n, n, text='=HYPERLINK("x")\nçà', author="@pat") for n in range(1100)])
    store.write([mention("other", label="negative")])
    answer = http.get("/api/mentions.csv?label=positive")
    rows = list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"), newline="")))
    assert ids(rows) == [str(n) for n in reversed(range(1100))]
    assert (rows[0]["text"], rows[0]["author"]) == ('\'=HYPERLINK("x")\nçà', "'@pat")
    assert answer.headers["content-disposition"].startswith("attachment")


def test_a_correction_moves_the_score_reaches_every_screen_and_can_be_undone(store, wall, http):
    def correct(verdict):
        assert http.patch(path, json={"correction": verdict}).status_code == 202
        return http.get("/api/brands").json()[0]["image_score"]

    store.write([post := mention(1, label="negative")])
    path = f"/api/mentions/{post.key}"
    with listen(wall) as websocket:
        assert correct("positive") == 583
        (row,) = receive(websocket, "changed")
        assert row == http.get(path).json()
        assert (row["label"], row["corrected"], row["model_label"]) == ("positive", True, "negative")
        assert correct("irrelevant") == 500
        assert receive(websocket, "removed") == [post.key]
        assert http.get(path).status_code == 404
        assert [(row["label"], row["key"]) for row in http.get("/api/corrections").json()] == [
            ("irrelevant", post.key)
        ]
        assert correct(None) == 417
        assert not receive(websocket, "changed")[0]["corrected"]
    assert http.patch("/api/mentions/other", json={"handled": True}).status_code == 404
    for body in ({"correction": "glum"}, {"handled": None}, {"label": "positive"}):
        assert http.patch(path, json=body).status_code == 422, body


def test_complaints_come_by_reach_or_age_and_can_be_ticked_off(store, http):
    posts = [
        mention(n, n * HOUR_MS, label="negative", complaint=0.9, followers=f)
        for n, f in enumerate((5, 90, None))
    ]
    store.write(posts)
    http.patch(f"/api/mentions/{posts[0].key}", json={"handled": True})
    for query, wanted in {
        "": "12",
        "order=newest": "21",
        "order=oldest&offset=1": "2",
        "handled=true": "0",
    }.items():
        assert ids(http.get(f"/api/complaints?{query}").json()["mentions"]) == list(wanted), query
    assert http.get("/api/complaints?limit=1").json()["total"] == 2


def test_a_forgotten_author_leaves_every_answer_and_the_status_says_so(store, http):
    store.write([mention(1), mention(2, author="Sam")])
    assert len(http.get("/api/advocates").json()) == 2
    apply(store, Forget("pat"))
    assert [row["author"] for row in http.get("/api/advocates").json()] == ["Sam"]
    assert http.get("/api/author?author=pat").status_code == 404
    assert http.get("/api/status").json()["erased_at"]
