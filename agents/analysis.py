"""The stages that turn posts into mentions, through `Analyser` and the model."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from operator import attrgetter

from agents.stage import B, Delivery, Stage
from goodword.domain.posts import Outcome, Post
from goodword.domain.sources import API, SourceHealth
from goodword.domain.times import SECOND_MS
from goodword.pipeline.analyse import Analyser
from goodword.pipeline.commit import commit
from goodword.pipeline.erase import withdraw
from goodword.pipeline.metrics import count_inputs
from streams.codec import encode_by_key, encode_watermark
from streams.messages import Posts, Records
from streams.topics import Topic
from streams.watermarks import ExternalWatermarks


class _AnalysingStage(Stage[B]):
    def open(self) -> None:
        self._analyser = Analyser(self.context.store, self.context.model(), self.context.config)

    def _analyse(self, posts: Sequence[Post], arrival_ms: int) -> Counter[Outcome]:
        if not posts:
            return Counter()
        context, found = self.context, self._analyser.analyse(posts, arrival_ms)
        key, wrap = attrgetter("post.key"), partial(Records, arrival_ms=arrival_ms)
        context.send(encode_by_key(context.layout, Topic.MENTIONS, found.mentions, key, wrap))
        # Not through a topic, since the very next batch may need them.
        context.announce(commit(context.store, found.threads, found.joined))
        return found.outcomes


class Analysis(_AnalysingStage[Posts | Post]):
    """Analyses the posts that stand alone, and sends each of the others to its conversation's partition."""

    topic = Topic.POSTS

    def open(self) -> None:
        super().open()
        self._watermarks = ExternalWatermarks(self.context.config.alerts.lateness_seconds * SECOND_MS)

    def process(self, deliveries: Sequence[Delivery[Posts | Post]]) -> None:
        posts: list[Post] = []
        external: list[tuple[Post, int]] = []
        for _, arrival_ms, body in deliveries:
            batch = body if isinstance(body, Posts) else Posts([body], unticked=True)
            posts += batch.posts
            external += ((post, arrival_ms) for post in batch.posts if batch.unticked)
        self._send_watermark(external)
        arrival_ms = min(delivery.arrival_ms for delivery in deliveries)
        # Indexing then deletes the mentions, if that is still to do, and announces it, whichever of us fails.
        queue_removals = partial(self.context.announce, topic=Topic.MENTIONS)
        withdraw(self.context.store, posts, self._analyser.is_ours, arrival_ms, queue_removals)
        alone: list[Post] = []
        conversing: list[Post] = []
        for post in posts:
            (conversing if post.reply_to or self._analyser.owner(post) else alone).append(post)
        self._send_to_conversations(conversing, arrival_ms)
        count_inputs(self._analyse(alone, arrival_ms))

    def _send_to_conversations(self, posts: list[Post], arrival_ms: int) -> None:
        # A brand's post that is itself a reply must meet both its parent and its own replies.
        copies = [post for post in posts if post.reply_to and self._analyser.owner(post)]
        layout, topic, wrap = self.context.layout, Topic.CONVERSATIONS, partial(Posts, arrival_ms=arrival_ms)
        self.context.send(
            encode_by_key(layout, topic, posts, lambda post: post.parent_address or post.address, wrap)
            + encode_by_key(layout, topic, copies, lambda post: post.address, lambda some: wrap(copies=some))
        )

    def _send_watermark(self, arrivals: list[tuple[Post, int]]) -> None:
        if watermark := self._watermarks.due(arrivals):
            if not self._watermarks.sent:
                # A source that is reading makes the wall's periods end now.
                health = SourceHealth(key=API, time_ms=watermark.at_ms, state="reading", replay=False)
                self.context.announce(commit(self.context.store, [health]))
            self.context.send(encode_watermark(self.context.layout, watermark))
            self._watermarks.sent = watermark


class Conversations(_AnalysingStage[Posts]):
    """Analyses a brand's posts and the replies to them, which share a partition and so one analyser."""

    topic = Topic.CONVERSATIONS

    def process(self, deliveries: Sequence[Delivery[Posts]]) -> None:
        arrival_ms = min(each.body.arrival_ms or each.arrival_ms for each in deliveries)
        self._analyse([post for each in deliveries for post in each.body.copies], arrival_ms)
        count_inputs(self._analyse([post for each in deliveries for post in each.body.posts], arrival_ms))
