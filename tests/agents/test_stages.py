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
from goodword.domain.errors import UnavailableError
from goodword.domain.snapshots import ScorePoint
from goodword.domain.sources import SourceHealth
from goodword.domain.times import DAY_MS, HOUR_MS
from goodword.pipeline.commands import Forget, forget
from goodword.store.base import MentionQuery
from goodword.store.leases import Lease
from streams.codec import Incoming, decode
from streams.messages import Posts, Records, Watermark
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
    contact = BrokerLiveness(patience_s=3600)
    contact.hear(time.monotonic())
    config = Config(brands={"Acme": Brand(terms=("@acme",))})
    return Context(config, store, lambda: None, admin, LAYOUT, contact, send)


def started(kind, context, *bodies):
    partition = Partition(kind.topic, 0)
    stage = kind(context, [partition])
    if bodies:
        stage.take([Delivery(partition, START_MS, body) for body in bodies])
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
    forget(context.store, Forget("made_up_1"))
    kept = made_up_mention(2)
    started(Indexing, context, Records([made_up_mention(1), kept]))
    assert list(context.store.mentions(MentionQuery())) == [kept]
    assert [body.mentions for _, body in sent] == [[kept]]


@pytest.mark.parametrize("topic", [Topic.POSTS, Topic.CONVERSATIONS, Topic.MENTIONS, Topic.TICKS])
def test_detection_waits_for_every_topic_and_its_tick_outlives_a_restart(context, behind, topic):
    context.store.write([made_up_mention(1)])
    behind.add(Partition(topic, 0))
    started(Detection, context, ending_at(START_MS + HOUR_MS)).tend()
    assert not context.store.get(DetectorState, ["Acme"])
    behind.clear()
    started(Detection, context).tend()
    assert context.store.get(DetectorState, ["Acme"])["Acme"].time_ms == START_MS + HOUR_MS


def test_an_alert_that_was_stored_and_not_announced_is_announced_by_the_next_owner(context, sent):
    def fail(_):
        raise UnavailableError("down")

    context.store.write([made_up_mention(1, followers=10**6)])
    with pytest.raises(UnavailableError):
        started(Detection, context._replace(send=fail), ending_at(START_MS + HOUR_MS)).tend()
    started(Detection, context).tend()
    assert [alert for _, body in sent for alert in body.alerts] == list(context.store.scan(Alert)) != []


@pytest.mark.parametrize(("next_feed", "state"), [("first", "reading"), ("second", "down")])
def test_the_networks_of_a_feed_that_has_stopped_are_reported_down_once(context, behind, next_feed, state):
    def hear(feed, arrival_ms):
        tick = Watermark(source=feed, until_ms=0, at_ms=arrival_ms, busy_ms=0, networks=("bluesky",))
        started(Detection, context).take([Delivery(Partition(Topic.TICKS, 0), arrival_ms, tick)])

    def told():
        started(Detection, context).tend()
        changes = sorted(notice.change for notice in context.store.scan(Notice))
        return [health.state for health in context.store.scan(SourceHealth)], changes

    hear("first", stopped_ms := now_ms() - HOUR_MS)
    behind.add(Partition(Topic.TICKS, 0))
    assert told() == ([], []), "newer ticks may be waiting"
    behind.clear()
    assert told() == (["down"], ["opened"])
    hear("first", stopped_ms)
    assert told() == (["down"], ["opened"])
    # Only a new feed says for itself that its networks are back.
    hear(next_feed, now_ms())
    assert told() == ([state], ["opened", "resolved"] if state == "reading" else ["opened"])


def test_a_network_that_no_feed_has_read_for_a_week_has_ended(context):
    tick = Watermark(source="feed", until_ms=0, at_ms=0, busy_ms=0, networks=("bluesky",))
    stage = started(Detection, context)
    stage.take([Delivery(Partition(Topic.TICKS, 0), now_ms() - 8 * DAY_MS, tick)])
    for state in ("down", "ended", "ended"):
        stage.tend()
        assert [health.state for health in context.store.scan(SourceHealth)] == [state]


@pytest.mark.parametrize(("mentions", "is_burst"), [(1, False), (1000, True)])
def test_scores_are_written_early_only_at_the_end_of_a_burst(context, behind, mentions, is_burst):
    context = context._replace(config=Config(worker=Worker(snapshot_seconds=3600)))
    context.store.write([mention := made_up_mention(1)])
    stage = started(Scoring, context, Records([mention] * mentions))
    behind.add(Partition(Topic.MENTIONS, 0))
    stage.tend()
    stage.tend()
    assert stage.unsettled
    behind.clear()
    stage.tend()
    assert (not stage.unsettled) == any(context.store.scan(ScorePoint)) == is_burst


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
    assert [(each.key, each.post.text) for each in announced] == [(mention.key, "")]
    assert not any(context.store.mentions(MentionQuery()))


def test_a_worker_that_is_cut_off_stops_delivering(context, monkeypatch):
    couriers = []

    class Dispatcher:
        def __init__(self, *_):
            pass

        def __enter__(self):
            couriers.append(self)

        def __exit__(self, *_):
            couriers.remove(self)

    monkeypatch.setattr("agents.coordinator.Courier", Dispatcher)
    stage = started(Coordinator, context)
    for heard_s_ago, running in ((0, 1), (0, 1), (7200, 0), (0, 1)):
        context.contact.hear(time.monotonic() - heard_s_ago)
        stage.tend()
        assert len(couriers) == running
    stage.close()
    assert not couriers


def test_the_worker_in_charge_keeps_monitors_off_the_store(context):
    stage = started(Coordinator, context)
    stage.tend()
    stage.close()
    assert [(claim.key, claim.granted) for claim in context.store.scan(Lease)] == [("cluster", True)]
