"""A feed's ticks, and the barrier that follows its posts."""

from collections import Counter
from types import SimpleNamespace

import pytest

from goodword.domain.times import HOUR_MS, MINUTE_MS
from goodword.sources.batch import Batch
from streams.barrier import Barrier
from streams.codec import Incoming, decode
from streams.feeder import Feeder
from streams.topics import PIPELINE, Layout, Partition, Topic
from streams.watermarks import WatermarkEmitter
from tests.support import START_MS, made_up_mention

LAYOUT = Layout(dict.fromkeys(Topic, 2))


class Offsets:
    """Stands for `Admin`."""

    def __init__(self):
        self.end, self.commit = Counter(), Counter()

    def layout(self):
        return LAYOUT

    def ends(self, partitions):
        return {partition: self.end[partition] for partition in partitions}

    def committed(self):
        return dict(self.commit)


def test_a_barrier_follows_what_came_of_earlier_posts_and_ignores_later_ones():
    offsets = Offsets()
    posts, mentions = Partition(Topic.POSTS, 1), Partition(Topic.MENTIONS, 0)
    barrier = Barrier(offsets, PIPELINE)
    offsets.end[posts] = 3
    assert not barrier.passed()
    offsets.end[posts], offsets.end[mentions], offsets.commit[posts] = 9, 2, 3
    assert not barrier.passed()
    offsets.end[mentions], offsets.commit[mentions] = 5, 2
    assert barrier.passed()


def test_a_replay_ticks_once_a_second_and_always_at_its_end():
    ticker = WatermarkEmitter("feed")
    ticks = [ticker.before_posts(0), *(ticker.after_batch(n * HOUR_MS, 100 * n) for n in range(1, 26))]
    sent = [tick.until_ms // HOUR_MS for tick in [*ticks, ticker.at_end(2500)] if tick]
    assert sent == [0, 10, 20, 25]


def test_a_silent_feed_ticks_each_minute_at_once_and_says_that_it_is_idle():
    ticker = WatermarkEmitter("feed")
    ticker.before_posts(0)
    ticks = [
        tick
        for now_ms in range(0, 2 * MINUTE_MS, 1000)
        if (tick := ticker.after_batch(now_ms + 3000, now_ms))
    ]
    assert MINUTE_MS in [tick.until_ms for tick in ticks]
    assert len(ticks) < 15
    assert {tick.busy_ms for tick in ticks} == {0}


def test_a_feed_with_no_posts_never_ticks():
    ticker = WatermarkEmitter("feed")
    assert (ticker.after_batch(0, START_MS), ticker.at_end(START_MS)) == (None, None)


def test_a_feed_of_networks_ticks_before_it_has_any_posts():
    assert WatermarkEmitter("feed", ("bluesky",)).after_batch(0, START_MS).networks == ("bluesky",)


def publisher(offsets, sends):
    return SimpleNamespace(layout=LAYOUT, admin=offsets, send=lambda some: some and sends.append(some))


def test_a_feed_announces_itself_and_ticks_only_after_delivery_even_when_it_fails():
    def batches():
        yield Batch([made_up_mention(1).post], until_ms=START_MS)
        raise KeyboardInterrupt

    sends = []
    with pytest.raises(KeyboardInterrupt):
        Feeder(publisher(Offsets(), sends)).feed(batches())
    first, posts, *_, last = (
        [decode(Incoming(m.partition, 0, 0, m.value, m.version)) for m in each] for each in sends
    )
    assert [tick.until_ms for tick in first] == [0, 0]
    assert len(posts[0].posts) == 1
    assert [(tick.until_ms, tick.ended) for tick in last] == [(START_MS, True)] * 2


def test_an_archive_waits_for_workers_but_only_while_there_are_some():
    offsets, sent_when_asked = Offsets(), []
    offsets.end[Partition(Topic.POSTS, 0)] = 1
    offsets.has_workers = lambda: sent_when_asked.append(feeder.sent) or len(sent_when_asked) < 3
    feeder = Feeder(publisher(offsets, []))
    feeder.feed([Batch([made_up_mention(1).post] * 256, until_ms=START_MS)] * 20)
    assert sent_when_asked == [15 * 256] * 3
    assert feeder.sent == 20 * 256
