"""The watch on the workers' lag, whose thread can outlive the producer."""

import threading
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from agents.lag import LagMonitor
from agents.liveness import BrokerLiveness
from streams.topics import Layout, Partition, Topic


@pytest.mark.parametrize("is_stopping", [True, False])
def test_a_nudge_that_fails_ends_the_worker_unless_it_is_stopping_anyway(is_stopping):
    stuck, stopping, nudged = Partition(Topic.POSTS, 0), threading.Event(), []
    admin = SimpleNamespace(
        layout=lambda: Layout(dict.fromkeys(Topic, 1)),
        ends=lambda partitions: {each: int(each == stuck) for each in partitions},
        committed=dict,
    )

    def send(messages):
        if messages:
            nudged.extend(message.partition for message in messages)
            if is_stopping:
                stopping.set()
            raise RuntimeError("Event loop is closed")

    with nullcontext() if is_stopping else pytest.raises(RuntimeError):
        LagMonitor(admin, BrokerLiveness(10), send).run(0, stopping)
    assert nudged == [stuck]
