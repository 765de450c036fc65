"""The races that the real servers seldom show, on SQLite and a list of messages."""

import time
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from agents.analysis import Analysis
from agents.coordinator import Coordinator
from agents.detection import Detection
from agents.indexing import Indexing
from agents.liveness import BrokerLiveness
from agents.scoring import Scoring
from agents.stage import Context, Delivery
from goodword.config import Config
from goodword.config.brands import Brand
from goodword.config.worker import Worker
from goodword.domain.alerts import Alert, DetectorState, Notice
from goodword.domain.clock import now_ms
from goodword.domain.commands import Forget
from goodword.domain.errors import UnavailableError
from goodword.domain.identities import Person
from goodword.domain.sources import SourceHealth, Watermark
from goodword.domain.times import DAY_MS, HOUR_MS
from goodword.pipeline.forget import forget
from streams.codec import Incoming, decode
from streams.messages import Posts, Records
from streams.topics import Layout, Partition, Topic
from tests.support import START_MS, made_up_mention

LAYOUT = Layout(dict.fromkeys(Topic, 1) | {Topic.CONVERSATIONS: 64})


@pytest.fixture
def sent():
    return []


@pytest.fixture
def behind():
    """The partitions that have a message that is not committed."""
    return set()


@pytest.fixture
def context(store, sent, behind):
    def send(messages):
        sent.extend((m.partition, decode(Incoming(m.partition, 0, 0, m.value, m.version))) for m in messages)

    admin = SimpleNamespace(
        layout=lambda: LAYOUT,
        ends=lambda partitions: dict.fromkeys(partitions, 1),
        committed=lambda: {
            each: int(each not in behind) for topic in Topic for each in LAYOUT.partitions(topic)
        },
    )
    liveness = BrokerLiveness(timeout_s=3600)
    liveness.update(time.monotonic())
    config = Config(brands={"Acme": Brand(terms=("@acme",))})
    return Context(config, store, lambda: None, admin, LAYOUT, liveness, send)


def started(kind, context, *bodies):
    partition = Partition(kind.topic, 0)
    stage = kind(context, [partition])
    if bodies:
        stage.process([Delivery(partition, START_MS, body) for body in bodies])
    return stage


def ending_at(until_ms):
    return Watermark(source="feed", until_ms=until_ms, at_ms=now_ms(), busy_ms=now_ms(), ended=True)


def test_a_brands_reply_meets_both_its_parent_and_its_own_replies(context, sent):
    first = made_up_mention(1, author="acme").post
    second = made_up_mention(2, author="acme", reply_to="1").post
    answer = made_up_mention(3, reply_to="2").post
    started(Analysis, context, Posts([first, second, answer]))
    together = {partition: set() for partition, _ in sent}
    for partition, body in sent:
        together[partition].update(post.id for post in [*body.posts, *body.copies])
    assert sorted(map(sorted, together.values())) == [["1", "2"], ["2", "3"]]
    assert sorted(post.id for _, body in sent for post in body.posts) == ["1", "2", "3"]


def test_a_mention_on_its_way_when_its_author_is_forgotten_is_not_kept(context, sent):
    forget(context.store, [Person("*", "made_up_1")])
    kept = made_up_mention(2)
    started(Indexing, context, Records([made_up_mention(1), kept]))
    assert list(context.store.mentions()) == [kept]
    assert [body.mentions for _, body in sent] == [[kept]]


@pytest.mark.parametrize("topic", [Topic.POSTS, Topic.CONVERSATIONS, Topic.MENTIONS, Topic.TICKS])
def test_detection_waits_for_every_topic_and_its_watermark_outlives_a_restart(context, behind, topic):
    context.store.write([made_up_mention(1)])
    behind.add(Partition(topic, 0))
    started(Detection, context, ending_at(START_MS + HOUR_MS)).on_timer()
    assert not context.store.get(DetectorState, ["Acme"])
    behind.clear()
    started(Detection, context).on_timer()
    assert context.store.get(DetectorState, ["Acme"])["Acme"].time_ms == START_MS + HOUR_MS


def test_an_alert_that_was_stored_and_not_announced_is_announced_by_the_next_owner(context, sent):
    def fail(_):
        raise UnavailableError("down")

    context.store.write([made_up_mention(1, followers=10**6)])
    with pytest.raises(UnavailableError):
        started(Detection, context._replace(send=fail), ending_at(START_MS + HOUR_MS)).on_timer()
    started(Detection, context).on_timer()
    assert [alert for _, body in sent for alert in body.alerts] == list(context.store.scan(Alert)) != []


@pytest.mark.parametrize(("next_feed", "state"), [("first", "reading"), ("second", "down")])
def test_the_networks_of_a_feed_that_has_stopped_are_reported_down_once(context, behind, next_feed, state):
    def hear(feed, arrival_ms):
        watermark = Watermark(source=feed, until_ms=0, at_ms=arrival_ms, busy_ms=0, networks=("bluesky",))
        started(Detection, context).process([Delivery(Partition(Topic.TICKS, 0), arrival_ms, watermark)])

    def told():
        started(Detection, context).on_timer()
        changes = sorted(notice.change for notice in context.store.scan(Notice))
        return [health.state for health in context.store.scan(SourceHealth)], changes

    hear("first", stopped_ms := now_ms() - HOUR_MS)
    behind.add(Partition(Topic.TICKS, 0))
    assert told() == ([], []), "newer watermarks may be waiting"
    behind.clear()
    assert told() == (["down"], ["opened"])
    hear("first", stopped_ms)
    assert told() == (["down"], ["opened"])
    # Only a new feed says for itself that its networks are back.
    hear(next_feed, now_ms())
    assert told() == ([state], ["opened", "resolved"] if state == "reading" else ["opened"])


def test_a_network_that_no_feed_has_read_for_a_week_has_ended(context):
    watermark = Watermark(source="feed", until_ms=0, at_ms=0, busy_ms=0, networks=("bluesky",))
    stage = started(Detection, context)
    stage.process([Delivery(Partition(Topic.TICKS, 0), now_ms() - 8 * DAY_MS, watermark)])
    for state in ("down", "ended", "ended"):
        stage.on_timer()
        assert [health.state for health in context.store.scan(SourceHealth)] == [state]


@pytest.mark.parametrize(("mentions", "is_burst"), [(1, False), (1000, True)])
def test_scores_are_written_early_only_at_the_end_of_a_burst(context, behind, mentions, is_burst):
    context = context._replace(config=Config(worker=Worker(snapshot_seconds=3600)))
    context.store.write([mention := made_up_mention(1)])
    stage = started(Scoring, context, Records([mention]))
    # The first flush waits for nothing.
    stage.on_timer()
    context.store.write([mention := made_up_mention(2, time_ms=START_MS + DAY_MS)])
    stage.process([Delivery(Partition(Topic.EVENTS, 0), START_MS, Records([mention] * mentions))])
    behind.add(Partition(Topic.MENTIONS, 0))
    stage.on_timer()
    stage.on_timer()
    assert stage.is_behind
    behind.clear()
    stage.on_timer()
    assert (not stage.is_behind) == (len(list(context.store.image_days.all())) == 2) == is_burst


def test_a_removal_is_announced_even_if_its_first_try_fails(context, sent):
    def fail(_):
        raise UnavailableError("down")

    context.store.write([mention := made_up_mention(1)])
    deletion = Posts([replace(mention.post, deleted="post")])
    with pytest.raises(UnavailableError):
        started(Analysis, context._replace(send=fail), deletion)
    started(Analysis, context, deletion)
    started(Indexing, context, *(body for partition, body in sent if partition.topic == Topic.MENTIONS))
    announced = [each for partition, body in sent if partition.topic == Topic.EVENTS for each in body.removed]
    assert [each.key for each in announced] == [mention.key]
    assert mention.post.text not in str(sent)
    assert not any(context.store.mentions())


def test_a_name_that_means_nobody_stops_no_later_command_and_is_not_logged(context, sent, caplog):
    context.store.write([mention := made_up_mention(1)])
    started(Coordinator, context, Forget("a_stranger"), Forget("made_up_1"))
    assert [each.key for _, body in sent for each in body.removed] == [mention.key]
    assert "means nobody" in caplog.text
    assert "a_stranger" not in caplog.text


def test_a_worker_that_is_cut_off_stops_delivering(context, monkeypatch):
    dispatchers = []

    class Dispatcher:
        def __init__(self, *_):
            pass

        def __enter__(self):
            dispatchers.append(self)
            return self

        def __exit__(self, *_):
            dispatchers.remove(self)

    monkeypatch.setattr("agents.coordinator.Dispatcher", Dispatcher)
    stage = started(Coordinator, context)
    for heard_s_ago, running in ((0, 1), (0, 1), (7200, 0), (0, 1)):
        context.liveness.update(time.monotonic() - heard_s_ago)
        stage.on_timer()
        assert len(dispatchers) == running
    stage.close()
    assert not dispatchers


def test_the_worker_in_charge_keeps_monitors_off_the_store(context):
    stage = started(Coordinator, context)
    stage.on_timer()
    stage.close()
    assert [(lease.holder, lease.token) for lease in context.store.leases.all()] == [
        ("the cluster's workers", "cluster")
    ]
