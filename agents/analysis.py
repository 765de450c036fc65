"""Posts to mentions, through `Analyser` and the model."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

from agents.announcing import announce_amended, order_removal
from agents.outside import ExternalWatermarks
from agents.stage import Context, Delivery, Stage
from goodword.domain.posts import Outcome, Post
from goodword.domain.times import SECOND_MS
from goodword.pipeline import metrics
from goodword.pipeline.amendments import note_replies
from goodword.pipeline.analyse import Analyser
from goodword.pipeline.erase import drop_void
from streams.codec import Outgoing, encode, encode_spread
from streams.messages import Posts, Records
from streams.topics import Partition, Topic


class _Analysis:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.intake = Analyser(context.store, context.model(), context.config)

    def read(self, posts: Sequence[Post], arrival_ms: int) -> Counter[Outcome]:
        if not posts:
            return Counter()
        outcome = self.intake.take(posts, arrival_ms)
        spread = self._context.layout.spread(Topic.MENTIONS, outcome.mentions, lambda each: each.post.key)
        self._context.send(encode_spread(spread, partial(Records, arrival_ms=arrival_ms)))
        # Not through a topic, since the very next batch may need them.
        self._context.store.write(outcome.threads, outcome.answered)
        threads = drop_void(self._context.store, outcome.threads)
        announce_amended(self._context, note_replies(self._context.store, threads))
        return outcome.outcomes


def _count(outcomes: Counter[Outcome]) -> None:
    for fate, count in outcomes.items():
        metrics.INPUTS.labels(fate).inc(count)


class Analysis(Stage[Posts | Post]):
    """Reads the posts that stand alone, and sends each of the others to its conversation's partition."""

    topic = Topic.POSTS

    def __init__(self, context: Context, partitions: Collection[Partition]) -> None:
        super().__init__(context, partitions)
        self._reading = _Analysis(context)
        self._outside = ExternalWatermarks(context.config.alerts.lateness_seconds * SECOND_MS)

    def take(self, deliveries: Sequence[Delivery[Posts | Post]]) -> None:
        self._tick_for_outsiders(deliveries)
        arrival_ms = min(delivery.arrival_ms for delivery in deliveries)
        posts = [
            post for *_, body in deliveries for post in (body.posts if isinstance(body, Posts) else [body])
        ]
        self._reading.intake.withdraw(posts, arrival_ms, partial(order_removal, self.context))
        is_own = self._reading.intake.watchlist.owner
        alone: list[Post] = []
        conversing: list[Post] = []
        for post in posts:
            (conversing if post.reply_to or is_own(post.author) else alone).append(post)
        # A brand's post that is itself a reply must meet both its parent and its own replies.
        copies = [post for post in conversing if post.reply_to and is_own(post.author)]
        self.context.send(self._to_conversations(conversing, copies, arrival_ms))
        _count(self._reading.read(alone, arrival_ms))

    def _to_conversations(self, posts: list[Post], copies: list[Post], arrival_ms: int) -> list[Outgoing]:
        spread = partial(self.context.layout.spread, Topic.CONVERSATIONS)
        return [
            *encode_spread(
                spread(posts, lambda post: post.parent_address or post.address),
                lambda some: Posts(some, arrival_ms=arrival_ms),
            ),
            *encode_spread(
                spread(copies, lambda post: post.address),
                lambda some: Posts(copies=some, arrival_ms=arrival_ms),
            ),
        ]

    def _tick_for_outsiders(self, deliveries: Sequence[Delivery[Posts | Post]]) -> None:
        plain = (
            (post, arrival_ms)
            for _, arrival_ms, body in deliveries
            for post in ([body] if isinstance(body, Post) else body.posts if body.unticked else ())
        )
        if tick := self._outside.due(plain):
            self.context.send([encode(each, tick) for each in self.context.layout.partitions(Topic.TICKS)])
            self._outside.sent = tick


class Conversations(Stage[Posts]):
    """A brand's post and the replies to it share a partition, so no two intakes see them at once."""

    topic = Topic.CONVERSATIONS

    def __init__(self, context: Context, partitions: Collection[Partition]) -> None:
        super().__init__(context, partitions)
        self._reading = _Analysis(context)

    def take(self, deliveries: Sequence[Delivery[Posts]]) -> None:
        arrival_ms = min(each.body.arrival_ms or each.arrival_ms for each in deliveries)
        self._reading.read([post for each in deliveries for post in each.body.copies], arrival_ms)
        _count(self._reading.read([post for each in deliveries for post in each.body.posts], arrival_ms))
