"""The timeline, the author and the graph around a brand."""

from random import Random

from msgspec.structs import replace

from benchmarks.wall.made_up import made_up_mentions
from goodword.config import Config
from goodword.domain.posts import Post, Premise
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, iso
from goodword.incidents.service import DetectionService
from goodword.pipeline.commit import commit
from tests.store.samples import START_MS, alert, mention


def test_a_timeline_adds_up_at_any_step_and_marks_its_incidents(store, http):
    store.write(
        [
            mention(n, n * 50 * MINUTE_MS, author=f"a{n}", label=("negative", "positive", None)[n % 3])
            for n in range(9)
        ]
    )
    store.write([alert("over", state="resolved"), alert("open", 5 * HOUR_MS)])
    (brand,) = http.get("/api/scores").json()
    for minutes in (1, 15, 60, 180):
        steps = http.get(f"/api/timeline?brand=Acme&minutes={minutes}").json()
        assert (steps["start"], steps["scores"][-1]) == (iso(START_MS), brand["image_score"])
        assert [sum(steps[name]) for name in ("mentions", "negative", "neutral", "positive")] == [9, 3, 0, 3]
    later = http.get("/api/timeline?brand=Acme&days=0.125").json()
    assert (later["minutes"], [each["id"] for each in later["incidents"]]) == (5, ["open"])
    around = http.get("/api/alerts/over/timeline").json()
    assert (around["start"], around["scores"][0], sum(around["mentions"])) == (
        iso(START_MS - HOUR_MS),
        None,
        2,
    )
    assert http.get("/api/timeline?brand=Globex").json()["start"] is None
    for query in ("", "brand=Acme&brand=Globex", "brand=Acme&minutes=7", "brand=Acme&minutes=1&days=9"):
        assert http.get(f"/api/timeline?{query}").status_code == 422, query
    for query in (
        "since=0001-01-01T00:00:00%2B14:00",
        "until=0001-01-02&days=9",
        "until=9999-12-31&days=100000",
    ):
        assert http.get(f"/api/timeline?brand=Acme&{query}").status_code == 200, query


def test_the_expected_band_holds_calm_hours_and_not_a_crisis(store, http):
    random, end_ms = Random(0), 4 * DAY_MS
    times_ms = [random.randrange(end_ms) for _ in range(1500)]
    calm = [
        mention(n, ms, author=f"a{n}", text="", label=random.choice(("negative", "neutral", "positive")))
        for n, ms in enumerate(times_ms)
    ]
    store.write(
        [
            *calm,
            *(mention(f"c{n}", end_ms - n - 1, author=f"c{n}", text="", label="negative") for n in range(40)),
        ]
    )
    for until_ms in (end_ms - 90 * MINUTE_MS, end_ms):
        DetectionService(store, Config()).advance(["Acme"], START_MS + until_ms, 0)
    steps = http.get("/api/timeline?brand=Acme&minutes=60").json()
    expected = steps["expected"]
    assert expected["mentions"][0] is None
    for name in ("mentions", "negative"):
        hours = list(zip(expected[f"{name}_low"], steps[name], expected[f"{name}_high"], strict=True))
        *within, crisis = [low <= count <= high for low, count, high in hours[-48:]]
        assert (sum(within) >= 44, crisis) == (True, False)
    assert 13 < sum(expected["mentions"][-24:]) / 24 < 18


def test_an_author_has_scores_and_conversations_under_their_handle(store, http):
    def on_bluesky(each, **post):
        who = {"network": "bluesky", "author": "did:plc:madeup", "author_name": "pat.example.com"}
        return replace(each, post=replace(each.post, **who, **post))

    first = on_bluesky(mention(1))
    second = on_bluesky(mention(2, HOUR_MS, stance="entailment"), reply_to="r1")
    post = Post(key="r", id="r1", text="Sorry", time_ms=START_MS + 5, network="bluesky", reply_to="1")
    commit(store, [first, second, Premise(key=post.key, time_ms=post.time_ms, brand="Acme", post=post)])
    author = http.get("/api/author", params={"author": first.post.author}).json()
    assert (author["handle"], author["scores"]) == ("pat.example.com", http.get("/api/advocates").json())
    assert [
        [each[part] and each[part]["id"] for part in ("parent", "mention", "reply")]
        for each in author["conversations"]
    ] == [
        ["r1", "2", None],
        [None, "1", "r1"],
    ]


def test_each_node_around_a_brand_opens_onto_as_many_posts_as_it_counts(store, http):
    store.write(list(made_up_mentions(500, days=20, brands=1)))
    graph = http.get("/api/neighbourhood?brand=Brand1").json()
    assert {node["kind"] for node in graph["nodes"]} == {
        "brand",
        "advocate",
        "detractor",
        "aspect",
        "location",
    }
    assert {edge[end] for edge in graph["edges"] for end in ("source", "target")} == {
        node["id"] for node in graph["nodes"]
    }
    figures = [(node["filter"], node["posts"]) for node in graph["nodes"]]
    figures += [({"emotion": row["emotion"]}, row["posts"]) for row in http.get("/api/emotions").json()]
    for filters, posts in figures:
        assert (
            http.get("/api/search", params={"brand": "Brand1", "limit": 1, **filters}).json()["total"]
            == posts
        )
