"""Which offsets may be committed, and when."""

from types import SimpleNamespace

import pytest

from agents.assignment import PartitionAssignment, RevokedError
from agents.stage import Context, Stage
from goodword.config import Config
from goodword.config.worker import Worker
from goodword.domain.errors import GoodwordError, UnavailableError
from streams.codec import Incoming
from streams.topics import Layout, Partition, Topic

PARTITION = Partition(Topic.POSTS, 0)
COMMITTED = 10


def run(start, end, value=None):
    return [Incoming(PARTITION, n, 0, value or b'{"text": "%d"}' % n, None) for n in range(start, end)]


@pytest.fixture
def seen():
    return SimpleNamespace(processed=[], sent=[], before_processing=lambda stage: None)


@pytest.fixture
def assignment(seen, monkeypatch):
    class Recording(Stage):
        topic = Topic.POSTS

        def process(self, deliveries):
            seen.before_processing(self)
            seen.processed += [int(delivery.body.text) for delivery in deliveries]

        def on_timer(self):
            self.is_behind = False

    kafka = SimpleNamespace(between=lambda _, start, end: run(start, end), close=lambda: None)
    monkeypatch.setattr("agents.assignment.Reader", lambda _: kafka)
    admin = SimpleNamespace(committed=lambda: {PARTITION: COMMITTED})
    config = Config(worker=Worker(most_rejected_in_a_row=3))
    context = Context(config, None, None, admin, Layout(dict.fromkeys(Topic, 1)), None, seen.sent.extend)
    return PartitionAssignment(Recording, lambda: context, [PARTITION])


def test_repeats_are_skipped_and_what_faust_dropped_is_fetched(assignment, seen):
    assignment.process([run(12, 14), run(8, 15)])
    assignment.process([run(10, 12), run(17, 18)])
    assert seen.processed == list(range(COMMITTED, 18))
    assert assignment.safe_offsets() == {PARTITION: 18}
    assignment.note_commit({PARTITION: 18})
    assert assignment.safe_offsets() == {}


def test_an_outage_is_waited_out_with_nothing_to_commit(assignment, seen):
    failures = [UnavailableError("down")]

    def fail_once(_):
        assert assignment.safe_offsets() == {}
        if failures:
            raise failures.pop()

    seen.before_processing = fail_once
    assignment.process([run(10, 12)])
    assert seen.processed == [10, 11]


def test_a_rebalance_ends_the_wait_and_leaves_the_batch_uncommitted(assignment, seen):
    def fail(_):
        assignment.revoked.set()
        raise UnavailableError("down")

    seen.before_processing = fail
    with pytest.raises(RevokedError):
        assignment.process([run(10, 12)])
    assert assignment.safe_offsets() == {}


def test_offsets_wait_for_what_is_only_in_memory(assignment, seen):
    seen.before_processing = lambda stage: setattr(stage, "is_behind", True)
    assignment.process([run(10, 12)])
    assert assignment.safe_offsets() == {}
    assignment.on_timer()
    assert assignment.safe_offsets() == {PARTITION: 12}


def test_only_dead_letters_in_a_row_stop_the_worker_and_only_once_committed(assignment, seen):
    assignment.process([run(10, 12, b"bad"), run(12, 13), run(13, 15, b"bad")])
    assignment.note_commit(assignment.safe_offsets())
    assignment.process([run(15, 16, b"bad")])
    assert [message.partition.topic for message in seen.sent] == [Topic.DEAD_LETTERS] * 5
    assert assignment.safe_offsets() == {PARTITION: 16}
    with pytest.raises(GoodwordError, match="3 messages in a row"):
        assignment.note_commit({PARTITION: 16})
