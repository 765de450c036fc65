"""Two workers against `goodword watch`, as things break.

The tests share one cluster. Each feeds the story of a new brand, breaks something once its first mentions
are stored, and then compares all that the cluster has ever stored. The feed runs on meanwhile, so its
watermarks pass the crisis long before the mentions do.
"""

import json
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import count

import httpx
import pytest
from websockets.sync.client import connect

from goodword.domain.clock import now_ms
from goodword.domain.times import DAY_MS
from goodword.notify import outbox
from goodword.notify.routing import DEFAULT_ROUTES
from goodword.store.filters import Is
from streams.codec import MAX_POST_BYTES
from tests.cluster.pipeline import PATIENCE_S, brand_tables, running, story
from tests.slack_stand_in import SlackStandIn, text_of
from tests.support import START_MS, write_posts

pytestmark = pytest.mark.timeout(900)

OUTAGE_S = 30
BRANDS = ["Acme", "Bolter", "Corvid", "Dunlin", "Elmway", "Fennick", "Gorse", "Hazelby"]
# A story then takes about six seconds.
SPEED = 20_000
_stories = count()


@pytest.fixture(scope="module")
def slack():
    with SlackStandIn() as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, kafka, elasticsearch, triton, slack):
    settings = "alerts.page_on_replay = true\nalerts.lateness_seconds = 2\n" + brand_tables(
        [*BRANDS, "Rival"]
    )
    environment = {DEFAULT_ROUTES[0].slack_env: slack.url}
    with running(
        tmp_path_factory.mktemp("faults"), kafka, elasticsearch, triton, settings, environment
    ) as it:
        it.wall = it.stack.start_wall()
        it.add_worker()
        it.add_worker()
        it.wait_until_all_work()
        yield it


@contextmanager
def under_load(cluster, slack):
    number = next(_stories)
    brand = BRANDS[number]
    rows = [*story(brand, START_MS + 2 * number * DAY_MS), {"id": "a row with no text"}]
    file = write_posts(cluster.stack.directory / f"{brand}.jsonl", rows)
    feed = cluster.stack.start_feed(file, "--speed", SPEED)
    cluster.wait_for(lambda: cluster.store.count(Is("brand", brand)))
    with ThreadPoolExecutor() as beside:
        watched = beside.submit(cluster.watch, file)
        yield brand
        watched.result()
    assert f"{len(rows):,} read: {len(rows) - 1:,} sent, 1 rejected" in feed.finish()

    cluster.assert_agrees_with_watch(("mentions", "brands", "advocates", "labels", "alerts"))
    assert cluster.expected("dead-letters") == [
        row for row in cluster.rows("dead-letters") if row["source"].endswith(".jsonl")
    ]
    assert [row["kind"] for row in cluster.rows("alerts", brand)].count("negative_spike") == 1

    cluster.wait_for(lambda: any(brand in text_of(message) for message in slack.messages))
    (destination,) = cluster.store.subscriptions.all()
    cluster.wait_for(lambda: not outbox.waiting(cluster.store, destination.key, now_ms()))
    sent = [json.dumps(message) for message in slack.messages]
    assert len(set(sent)) == len(sent)


def wall_socket(cluster):
    url = cluster.wait_for(lambda: cluster.wall.address("The wall is at"))
    return connect(f"{url.replace('http', 'ws')}/ws", max_queue=None, proxy=None, ping_interval=None)


def hear(socket, kind, /, **fields):
    deadline = time.monotonic() + PATIENCE_S
    while True:
        event = json.loads(socket.recv(deadline - time.monotonic()))
        if event["type"] == kind:
            for row in event[kind] if isinstance(event[kind], list) else [event[kind]]:
                if fields.items() <= row.items():
                    return row


def test_with_no_fault_both_workers_share_one_brand_and_the_wall_hears(cluster, slack):
    def read_by_each():
        return [cluster.metric(each, "goodword_inputs_total", fate="stored") for each in cluster.workers]

    before = read_by_each()
    with wall_socket(cluster) as socket:
        with under_load(cluster, slack) as brand:
            pass
        hear(socket, "mentions", brand=brand)
        hear(socket, "alert", brand=brand, kind="negative_spike")
    assert all(now > then for now, then in zip(read_by_each(), before, strict=True))
    with_stance = {row["id"].rpartition("-")[2] for row in cluster.rows("mentions") if row["stance"]}
    assert with_stance == {"early", "yes", "blue", "rival", "no"}


def test_malformed_empty_and_oversized_messages(cluster, slack):
    bad = {
        b'{"text": "cut sho': "not a JSON object",
        b"\xff\xfe": "not a JSON object",
        b'{"id": "1"}': "has no text",
        b"": "is empty",
        None: "is empty",
        json.dumps({"text": "Acme " * 20_000}).encode(): "longer than",
        json.dumps({"text": "Acme " * (MAX_POST_BYTES // 2)}).encode(): "larger than",
    }
    with under_load(cluster, slack):
        cluster.produce(*bad)
        cluster.produce(b"{}", version=b"999")

    listed = [row for row in cluster.dead_letters() if row["source"].startswith("posts topic, partition")]
    reasons = [*bad.values(), "goodword-version is '999'"]
    assert len(listed) == len(reasons)
    for reason in reasons:
        assert sum(reason in row["reason"] for row in listed) == reasons.count(reason)
    assert [row["reason"] for row in listed if not row.pop("replayable")] == [
        "the message is larger than 1,000,000 bytes"
    ]
    assert all(row in cluster.rows("dead-letters") for row in listed)
    rejected = [
        cluster.metric(each, "goodword_dead_letters_total", topic="posts") for each in cluster.workers
    ]
    assert sum(rejected) == len(reasons)


def test_the_worker_that_delivers_is_killed(cluster, slack):
    cluster.wait_until_all_work()
    victim = max(
        cluster.workers, key=lambda each: cluster.metric(each, "goodword_partitions", topic="control")
    )
    with under_load(cluster, slack):
        cluster.workers.remove(victim)
        victim.kill()


def test_a_worker_joins(cluster, slack):
    # Held at the start of its life, so that it joins while the posts flow however slow the machine is.
    newcomer = cluster.stack.start_worker()
    cluster.wait_for(lambda: newcomer.address("Metrics are at"))
    newcomer.send_signal(signal.SIGSTOP)
    with under_load(cluster, slack):
        newcomer.send_signal(signal.SIGCONT)
        cluster.workers.append(newcomer)
        cluster.wait_until_all_work()


def test_a_worker_restarts_with_its_state_directory_wiped(cluster, slack):
    with under_load(cluster, slack):
        worker = cluster.workers.pop(0)
        shutil.rmtree(worker.log.parent / cluster.stack.config.data)
        worker.terminate()
        worker.finish()
        cluster.add_worker()
        cluster.wait_until_all_work()


@pytest.mark.parametrize("name", ["triton", "elasticsearch", "kafka"])
def test_a_server_is_stopped(cluster, slack, request, name):
    server = request.getfixturevalue(name)
    with under_load(cluster, slack) as brand:
        try:
            server.stop()
            time.sleep(OUTAGE_S)
        finally:
            server.start()

    # The wall has outlived it too, both ways.
    alert = cluster.rows("alerts", brand)[0]
    with wall_socket(cluster) as socket:
        for acknowledged in (True, False):
            cluster.wait_for(partial(acknowledge, cluster, alert["id"], acknowledged))
            hear(socket, "alert", id=alert["id"], acknowledged=acknowledged)


def acknowledge(cluster, alert_id, acknowledged):
    url = f"{cluster.wall.address('The wall is at')}/api/alerts/{alert_id}"
    return httpx.patch(
        url, json={"acknowledged": acknowledged}, timeout=PATIENCE_S, trust_env=False
    ).is_success
