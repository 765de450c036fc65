"""Changes to what a cluster has stored: a brand's name, the watch list, and the format of the messages."""

import json
from pathlib import Path

import httpx
import pytest

from goodword.domain.clock import now_ms
from goodword.domain.times import DAY_MS, MINUTE_MS, iso
from goodword.notify.routing import DEFAULT_ROUTES
from goodword.store.filters import Is
from streams.codec import Outgoing
from streams.topics import Topic
from tests.cluster.pipeline import PATIENCE_S, hourly_scores, running
from tests.slack_stand_in import SlackStandIn, text_of
from tests.support import START_MS

pytestmark = pytest.mark.timeout(900)

RELEASED_MESSAGES = Path(__file__).parents[1] / "formats/1/topics.jsonl"


@pytest.fixture
def start(tmp_path, kafka, elasticsearch, triton):
    return lambda *settings: running(tmp_path, kafka, elasticsearch, triton, *settings)


def post(number, text, time_ms, **more):
    return {"id": str(number), "author": f"made_up_{number}", "text": text, "created_at": iso(time_ms)} | more


def edit_settings(cluster, old, new):
    file = cluster.stack.config_file
    file.write_text(file.read_text().replace(old, new))


def test_a_brand_that_is_recased_or_renamed_keeps_one_history(start):
    first = post(0, "I love Acme", START_MS)
    tables = ["[brands.Acme]", "[brands.ACME]", '[brands.Zenith]\nid = "Acme"\nterms = ["Acme"]']
    with start(tables[0]) as cluster:
        for number, name in enumerate(["Acme", "ACME", "Zenith"]):
            edit_settings(cluster, tables[max(0, number - 1)], tables[number])
            worker = cluster.add_worker()
            # The first post comes again each time, and must be known.
            cluster.produce(first, post(number + 1, "Acme lost my parcel", START_MS + number * DAY_MS))
            cluster.wait_until_idle()
            assert [(row["brand"], row["mentions"]) for row in cluster.rows("brands")] == [(name, number + 2)]
            assert cluster.kibana_scores() == hourly_scores(cluster.store)
            cluster.workers.remove(worker)
            worker.terminate()
            worker.finish()
        assert (
            cluster.store.brands() == [state.key for state in cluster.store.detector_states.all()] == ["Acme"]
        )


def test_reprocess_beside_workers_changes_mentions_and_scores_and_pages_nobody(start):
    def reprocess(terms):
        settings = cluster.stack.directory / "changed.toml"
        settings.write_text(cluster.stack.config_file.read_text().replace('["kettle"]', terms))
        summary = cluster.goodword("reprocess", "--config", settings)
        cluster.wait_until_idle()
        stored = {row["author"] for row in cluster.rows("mentions")}
        assert {score.author for score in cluster.store.advocate_scores.all()} == stored
        assert cluster.kibana_scores() == hourly_scores(cluster.store)
        return summary, cluster.store.count(Is("brand", "Acme"))

    def notable(number, text, time_ms):
        return post(number, text, time_ms, followers=10**6)

    settings = (
        "alerts.lateness_seconds = 0\nalerts.page_on_replay = true\n"
        '[brands.Acme]\nterms = ["kettle"]\n[brands.Rival]\n[brands.Shop]'
    )
    with SlackStandIn() as slack, start(settings, {DEFAULT_ROUTES[0].slack_env: slack.url}) as cluster:
        cluster.add_worker()
        cluster.produce(
            post(1, "I love my kettle", START_MS),
            post(2, "Acme is great", START_MS),
            notable(3, "Rival sold me an awful, broken toaster. I hate it", START_MS + DAY_MS),
        )
        cluster.wait_until_idle()
        assert cluster.store.count(Is("brand", "Acme")) == 2

        summary, mentions = reprocess('["toaster"]')
        assert "1 added, 1 reread, 1 excluded, 0 restored" in summary
        assert mentions == 2
        summary, mentions = reprocess('["toaster", "kettle"]')
        assert "0 added, 0 reread, 0 excluded, 1 restored" in summary
        assert mentions == 3

        # The same words, as they come, do page.
        cluster.produce(notable(4, "Shop is awful and broken. I hate it", START_MS + 2 * DAY_MS + 59_000))
        cluster.wait_for(lambda: any("Shop" in text_of(message) for message in slack.messages))
        cluster.wait_for(lambda: cluster.closed_ms("Acme") > START_MS + 2 * DAY_MS)
        assert {row["brand"] for row in cluster.rows("alerts")} == {"Rival", "Shop"}
        assert not any("Acme" in text_of(message) for message in slack.messages)


def test_workers_take_the_messages_that_the_released_version_left(start):
    messages = list(map(json.loads, RELEASED_MESSAGES.read_text().splitlines()))

    def send(*topics):
        cluster.publisher.send(
            [
                Outgoing(cluster.publisher.layout.partition(topic), each["value"].encode(), b"1")
                for each in messages
                for topic in topics
                if each["topic"] == topic and each["headers"]
            ]
        )

    with start("[brands.Acme]") as cluster:
        send(*(topic for topic in Topic if topic != Topic.CONTROL))
        worker = cluster.add_worker()
        cluster.produce(post("forgotten", "I love Acme", START_MS, network="forum"))
        cluster.wait_until_idle()
        assert sorted(row["id"] for row in cluster.rows("mentions")) == ["forgotten", "reply"]
        assert cluster.store.source_health.one("bluesky").reason == "made up"
        assert [letter.position for letter in cluster.store.dead_letters.all()] == [5, 14]

        # Commands come once their mentions are stored.
        send(Topic.CONTROL)
        cluster.wait_until_idle()
        (mention,) = cluster.store.mentions()
        assert (mention.post.id, mention.handled, mention.label) == ("reply", True, "positive")
        assert mention.with_parent
        assert mention.corrected_ms
        assert cluster.kibana_scores() == hourly_scores(cluster.store) != set()
        assert cluster.metric(worker, "goodword_dead_letters_total") == 0


def test_a_wall_whose_last_post_is_four_days_old_has_none_in_its_last_day(start):
    with start("[brands.Acme]") as cluster:
        cluster.add_worker()
        wall = cluster.stack.start_wall()
        cluster.produce(post(1, "I love Acme", now_ms() - 4 * DAY_MS))
        cluster.wait_until_idle()
        url = cluster.wait_for(lambda: wall.address("The wall is at"))
        with httpx.Client(base_url=f"{url}/api", trust_env=False, timeout=PATIENCE_S) as api:
            assert [len(api.get(f"/mentions?days={days}").json()) for days in (1, 5)] == [0, 1]
            assert api.get("/status").json()["period_end"] >= iso(now_ms() - MINUTE_MS)
