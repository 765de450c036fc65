"""Other producers, live posts beside archives, commands, dead letters, and the real tweets."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import httpx
import pytest
from aiokafka import AIOKafkaProducer
from websockets.sync.client import connect

from benchmarks.common import AIRLINE_TWEETS
from goodword.config.brands import parse_brand_option
from goodword.domain.clock import now_ms
from goodword.domain.errors import BadRowError
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, floor_ms, iso
from streams.codec import Incoming, encode, rejection
from streams.topics import Partition, Topic, topic_name
from tests.cluster.pipeline import PATIENCE_S, brand_tables, running, story
from tests.sources.stand_ins import Bluesky, jetstream_post
from tests.support import AIRLINES, START_MS, dataset, lost_luggage_crisis, write_posts

pytestmark = pytest.mark.timeout(900)

BRANDS = ["Acme", "Bolter", "Corvid", "Dunlin", "Elmway", "Rival"]
METRICS = [
    ("inputs_total", {"fate": "stored"}),
    ("inputs_total", {"fate": "no brand"}),
    ("mentions_indexed_total", {}),
    ("messages_total", {"topic": "ticks"}),
    ("latency_seconds_count", {}),
    ("closed_until_seconds", {"partition": "0"}),
    ("alert_changes_total", {"kind": "negative_spike", "state": "open"}),
    ("partitions", {"topic": "control"}),
    *(
        ("batch_seconds_count", {"stage": stage})
        for stage in ("analysis", "conversations", "indexing", "scoring", "snapshots", "detection")
    ),
]


@pytest.fixture
def start(tmp_path, kafka, elasticsearch, triton):
    return lambda settings: running(tmp_path, kafka, elasticsearch, triton, settings)


@pytest.fixture(scope="module")
def live(tmp_path_factory, kafka, elasticsearch, triton):
    """One worker, which has heard a live post."""
    settings = "alerts.lateness_seconds = 0\n" + brand_tables(BRANDS)
    with running(tmp_path_factory.mktemp("live"), kafka, elasticsearch, triton, settings) as cluster:
        cluster.add_worker()
        say(cluster, "Acme")
        yield cluster


def say(cluster, brand):
    """Send a post with no time, and wait until the brand is closed up to its minute."""
    minute_ms = floor_ms(now_ms(), MINUTE_MS)
    cluster.produce({"text": f"Does {brand} open today?"})
    cluster.wait_for(lambda: cluster.closed_ms(brand) >= minute_ms)


def openings(alerts, brand):
    return [(row["id"], row["kind"], row["opened_at"]) for row in alerts if row["brand"] == brand]


def test_an_archive_beside_live_posts_is_detected_as_watch_would(live, tmp_path):
    file = write_posts(tmp_path / "archive.jsonl", story("Bolter", START_MS))
    feed = live.stack.start_feed(file, "--speed", 40_000)
    live.watch(file)
    feed.finish()
    live.wait_for(lambda: live.closed_ms("Bolter") > START_MS + 2 * DAY_MS)
    assert openings(live.rows("alerts"), "Bolter") == openings(live.expected("alerts"), "Bolter") != []

    alert_id = openings(live.rows("alerts"), "Bolter")[0][0]
    live.streams("mute", alert_id)
    live.streams("acknowledge", alert_id)
    live.wait_for(lambda: (row := live.rows("alerts", "Bolter")[0])["muted"] and row["acknowledged"])


def test_an_archive_does_not_hold_live_brands_back(live, tmp_path):
    file = write_posts(tmp_path / "archive.jsonl", story("Corvid", START_MS))
    # At this pace it outlasts the test.
    feed = live.stack.start_feed(file, "--speed", 100)
    live.wait_for(lambda: live.rows("mentions", "Corvid"))
    say(live, "Dunlin")
    assert live.closed_ms("Corvid") < START_MS + 2 * DAY_MS
    feed.terminate()
    live.wait_for(lambda: live.closed_ms("Corvid") > START_MS + 2 * DAY_MS)


def test_a_forgotten_author_stays_forgotten(live):
    def traces():
        live.wait_until_idle()
        scores = list(live.store.advocate_scores.by(["pat"]))
        return [row for row in live.rows("mentions") if row["author"] == "Pat"] + scores

    live.produce({"id": "1", "author": "Pat", "text": "I love Acme"})
    assert len(traces()) == 2
    live.streams("forget", "@PAT")
    assert not traces()
    live.produce({"id": "2", "author": "Pat", "text": "I still love Acme"})
    assert not traces()


def test_forget_takes_a_network_and_refuses_a_name_that_means_several_people_or_nobody(live):
    def networks():
        live.wait_until_idle()
        stored = sorted(row["source"] for row in live.rows("mentions") if row["author"] == "sam")
        assert sorted(score.network for score in live.store.advocate_scores.by(["sam"])) == stored
        return stored

    def refusal(name):
        process = live.stack.spawn("streams", ["python", "-m", "streams", "forget", name])
        assert process.wait(PATIENCE_S) == 1
        return process.output()

    def post_on_both(number):
        post = {"id": f"sam-{number}", "author": "sam", "text": "I love Acme"}
        live.produce(post | {"network": "forum"}, post | {"network": "shop"})

    post_on_both(1)
    assert networks() == ["forum", "shop"]
    assert "could mean forum:sam, shop:sam" in refusal("sam")
    assert "nobody called samuel is stored" in refusal("samuel")
    assert networks() == ["forum", "shop"]
    live.streams("forget", "shop:sam")
    assert networks() == ["forum"]
    post_on_both(2)
    live.wait_until_idle()
    assert [row["source"] for row in live.rows("mentions") if row["author"] == "sam"] == ["forum"] * 2


def test_the_api_edits_and_deletions_reach_the_store_and_the_scores(live):
    def traces():
        live.wait_until_idle()
        scores = [score.score for score in live.store.advocate_scores.by(["kim"])]
        return [row["label"] for row in live.rows("mentions") if row["author"] == "kim"], [
            s > 50 for s in scores
        ]

    wall = live.stack.start_wall()
    url = live.wait_for(lambda: wall.address("The wall is at")) + "/api/posts"
    post = {"network": "shop", "id": "1", "author": "kim"}
    for change, expected in (
        ({"text": "I love Acme"}, (["positive"], [True])),
        ({"text": "I hate Acme", "edited_at": iso(START_MS)}, (["negative"], [False])),
        ({"deleted": True}, ([], [])),
        ({"text": "I love Acme"}, ([], [])),
    ):
        assert httpx.post(url, json=post | change, trust_env=False).json()["accepted"] == 1
        assert traces() == expected
    wall.terminate()


def test_corrections_travel_on_the_control_topic_and_a_replay_keeps_them(live):
    def state():
        live.wait_until_idle()
        rows = api.get("/mentions?author=lee").json()
        return [(row["label"], row["replied"]) for row in rows], len(api.get("/advocates?author=lee").json())

    post = {"network": "shop", "id": "2", "author": "lee", "text": "Acme lost my parcel, awful service"}
    reply = {"network": "shop", "id": "3", "author": "Acme", "text": "We are sorry", "reply_to": "2"}
    wall = live.stack.start_wall()
    url = live.wait_for(lambda: wall.address("The wall is at"))
    with (
        httpx.Client(base_url=f"{url}/api", trust_env=False, timeout=PATIENCE_S) as api,
        connect(f"{url.replace('http', 'ws')}/ws", max_queue=None, proxy=None, ping_interval=None) as socket,
    ):
        api.post("/posts", json=[post, reply])
        assert state() == ([("negative", True)], 1)
        path = f"/mentions/{api.get('/mentions?author=lee').json()[0]['key']}"
        for correction, news, expected in (
            ("positive", '"corrected":true', ([("positive", True)], 1)),
            ("irrelevant", '"type":"removed"', ([], 0)),
            (None, '"corrected":false', ([("negative", True)], 1)),
        ):
            api.patch(path, json={"correction": correction})
            while news not in socket.recv(PATIENCE_S):
                pass
            api.post("/posts", json=post)
            assert state() == expected
    wall.terminate()


def test_the_feed_reads_a_network_and_keeps_its_cursor(live):
    with Bluesky() as bluesky:
        settings = live.stack.directory / "bluesky.toml"
        data = f'data = "{live.stack.directory}/cursors"\n'
        settings.write_text(data + live.stack.config_file.read_text() + bluesky.settings())
        bluesky.scripts.append([jetstream_post("1", "Nice weather"), jetstream_post("2", "Rival is late")])
        feed = live.stack.start_feed("bluesky", "--config", settings)
        live.wait_for(
            lambda: [row for row in live.rows("mentions", "Rival") if row["id"].startswith("at://")]
        )
        feed.kill()
        feed = live.stack.start_feed("bluesky", "--config", settings)
        live.wait_for(lambda: len(bluesky.connections) == 2)
        feed.terminate()
        assert "cursor=" in bluesky.connections[1]
        live.wait_for(lambda: live.store.heartbeats.one("bluesky"))


def test_dead_letters_are_replayed_once(live):
    # As an older worker would have left it.
    message = Incoming(Partition(Topic.POSTS, 0), 7, now_ms(), b'{"text": "Elmway is great"}', None)
    letter = rejection(message, BadRowError("not understood"))
    live.publisher.send([encode(Partition(Topic.DEAD_LETTERS, 0), letter)])

    assert "1 sent again" in live.streams("replay-dead-letters")
    live.wait_for(lambda: live.rows("mentions", "Elmway"))
    assert "0 sent again" in live.streams("replay-dead-letters")


async def produce_in_every_way(settings, rows):
    """Compressed, keyed and not, and last in a transaction, whose marker ends the partitions."""
    ways = [{"compression_type": codec} for codec in ("gzip", "snappy", "lz4", "zstd")]
    for number, options in enumerate([*ways, {"transactional_id": settings.prefix}]):
        async with (
            AIOKafkaProducer(bootstrap_servers=settings.address, **options) as producer,
            producer.transaction() if "transactional_id" in options else nullcontext(),
        ):
            for row in rows[number::5]:
                key = row["id"].encode() if number % 2 else None
                await producer.send(topic_name(settings, Topic.POSTS), json.dumps(row).encode(), key)


def test_plain_posts_need_no_watermarks_and_too_many_bad_ones_stop_the_worker(start, tmp_path):
    settings = "alerts.lateness_seconds = 0\nworker.most_rejected_in_a_row = 5\n" + brand_tables(BRANDS)
    last_minute_ms = START_MS + 35 * HOUR_MS
    rows = story("Acme", START_MS)
    rows.append({"id": "last", "text": "Is Acme open?", "created_at": iso(last_minute_ms + 59_000)})
    with start(settings) as cluster:
        asyncio.run(produce_in_every_way(cluster.stack.config.kafka, rows))
        worker = cluster.add_worker()
        cluster.watch(write_posts(tmp_path / "posts.jsonl", rows))
        # No later post comes, so only the clock can close the last minute.
        cluster.wait_for(lambda: cluster.closed_ms("Acme") > last_minute_ms)
        assert cluster.rows("mentions") == cluster.expected("mentions")
        assert openings(cluster.rows("alerts"), "Acme") == openings(cluster.expected("alerts"), "Acme") != []
        cluster.wait_until_idle()
        cluster.wait_for(lambda: cluster.metric(worker, "goodword_lag_messages") == 0)
        for name, labels in METRICS:
            assert cluster.metric(worker, f"goodword_{name}", **labels) > 0, (name, labels)

        cluster.produce(*[b"nonsense"] * 5)
        assert worker.wait(PATIENCE_S) == 1
        assert "5 messages in a row on the posts topic can't be read" in worker.output()
        assert "Traceback" not in worker.output()
        assert len(cluster.dead_letters()) == 5


@pytest.mark.datasets
def test_the_airline_tweets_give_what_watch_gives(start, tmp_path):
    files = [dataset(AIRLINE_TWEETS), write_posts(tmp_path / "injected.jsonl", lost_luggage_crisis())]
    brands = (parse_brand_option(option.removeprefix("--brand=")) for option in AIRLINES)
    with start(
        "".join(f'[brands."{name}"]\nterms = {json.dumps(terms)}\n' for name, terms in brands)
    ) as cluster:
        cluster.add_worker()
        cluster.add_worker()
        with ThreadPoolExecutor() as beside:
            watched = beside.submit(cluster.watch, *files)
            cluster.wait_until_all_work()
            cluster.stack.start_feed(*files).finish(3 * PATIENCE_S)
            watched.result()
        cluster.assert_agrees_with_watch()
        assert "negative_spike" in [row["kind"] for row in cluster.rows("alerts", "Southwest")]
