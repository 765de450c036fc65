"""A feed's watermarks, and the barrier that follows its posts."""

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


def test_a_replay_sends_a_watermark_once_a_second_and_always_at_its_end():
    emitter = WatermarkEmitter("feed")
    watermarks = [emitter.before_posts(0), *(emitter.after_batch(n * HOUR_MS, 100 * n) for n in range(1, 26))]
    sent = [watermark.until_ms // HOUR_MS for watermark in [*watermarks, emitter.at_end(2500)] if watermark]
    assert sent == [0, 10, 20, 25]


def test_a_silent_feed_sends_a_watermark_each_minute_at_once_and_says_that_it_is_idle():
    emitter = WatermarkEmitter("feed")
    emitter.before_posts(0)
    watermarks = [
        watermark
        for now_ms in range(0, 2 * MINUTE_MS, 1000)
        if (watermark := emitter.after_batch(now_ms + 3000, now_ms))
    ]
    assert MINUTE_MS in [watermark.until_ms for watermark in watermarks]
    assert len(watermarks) < 15
    assert {watermark.busy_ms for watermark in watermarks} == {0}


def test_a_feed_with_no_posts_sends_no_watermark():
    emitter = WatermarkEmitter("feed")
    assert (emitter.after_batch(0, START_MS), emitter.at_end(START_MS)) == (None, None)


def test_a_feed_of_networks_sends_watermarks_before_it_has_any_posts():
    assert WatermarkEmitter("feed", ("bluesky",)).after_batch(0, START_MS).networks == ("bluesky",)


def publisher(offsets, sends):
    return SimpleNamespace(layout=LAYOUT, admin=offsets, send=lambda some: some and sends.append(some))


def test_a_feed_announces_itself_and_sends_watermarks_only_after_delivery_even_when_it_fails():
    sends = []
    feeder = Feeder(publisher(Offsets(), sends))

    def interrupted():
        with feeder:
            feeder.send(Batch([made_up_mention(1).post], until_ms=START_MS))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    first, posts, *_, last = (
        [decode(Incoming(m.partition, 0, 0, m.value, m.version)) for m in each] for each in sends
    )
    assert [watermark.until_ms for watermark in first] == [0, 0]
    assert len(posts[0].posts) == 1
    assert [(watermark.until_ms, watermark.ended) for watermark in last] == [(START_MS, True)] * 2


def test_an_archive_waits_for_workers_but_only_while_there_are_some():
    offsets, sent_when_asked = Offsets(), []
    offsets.end[Partition(Topic.POSTS, 0)] = 1
    offsets.has_workers = lambda: sent_when_asked.append(feeder.sent) or len(sent_when_asked) < 3
    feeder = Feeder(publisher(offsets, []))
    for _ in range(20):
        feeder.send(Batch([made_up_mention(1).post] * 256, until_ms=START_MS))
    assert sent_when_asked == [15 * 256] * 3
    assert feeder.sent == 20 * 256
