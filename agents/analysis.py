"""Posts to mentions, through `Analyser` and the model."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

from agents.announcing import announce, order_removal
from agents.outside import ExternalWatermarks
from agents.stage import Context, Delivery, Stage
from goodword.domain.posts import Outcome, Post
from goodword.domain.sources import API, SourceHealth
from goodword.domain.times import SECOND_MS
from goodword.pipeline.analyse import Analyser
from goodword.pipeline.commit import commit
from goodword.pipeline.erase import withdraw
from goodword.pipeline.metrics import count_inputs
from streams.codec import Outgoing, encode, encode_spread
from streams.messages import Posts, Records
from streams.topics import Partition, Topic


def _analyse(
    context: Context, analyser: Analyser, posts: Sequence[Post], arrival_ms: int
) -> Counter[Outcome]:
    if not posts:
        return Counter()
    found = analyser.analyse(posts, arrival_ms)
    spread = context.layout.spread(Topic.MENTIONS, found.mentions, lambda each: each.post.key)
    context.send(encode_spread(spread, partial(Records, arrival_ms=arrival_ms)))
    # Not through a topic, since the very next batch may need them.
    announce(context, commit(context.store, found.threads, found.joined))
    return found.outcomes


class Analysis(Stage[Posts | Post]):
    """Reads the posts that stand alone, and sends each of the others to its conversation's partition."""

    topic = Topic.POSTS

    def __init__(self, context: Context, partitions: Collection[Partition]) -> None:
        super().__init__(context, partitions)
        self._analyser = Analyser(context.store, context.model(), context.config)
        self._outside = ExternalWatermarks(context.config.alerts.lateness_seconds * SECOND_MS)

    def take(self, deliveries: Sequence[Delivery[Posts | Post]]) -> None:
        self._send_watermark_for_others(deliveries)
        arrival_ms = min(delivery.arrival_ms for delivery in deliveries)
        posts = [
            post for *_, body in deliveries for post in (body.posts if isinstance(body, Posts) else [body])
        ]
        withdraw(
            self.context.store,
            posts,
            self._analyser.is_ours,
            arrival_ms,
            partial(order_removal, self.context),
        )
        is_own = self._analyser.owner
        alone: list[Post] = []
        conversing: list[Post] = []
        for post in posts:
            (conversing if post.reply_to or is_own(post) else alone).append(post)
        # A brand's post that is itself a reply must meet both its parent and its own replies.
        copies = [post for post in conversing if post.reply_to and is_own(post)]
        self.context.send(self._to_conversations(conversing, copies, arrival_ms))
        count_inputs(_analyse(self.context, self._analyser, alone, arrival_ms))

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

    def _send_watermark_for_others(self, deliveries: Sequence[Delivery[Posts | Post]]) -> None:
        plain = (
            (post, arrival_ms)
            for _, arrival_ms, body in deliveries
            for post in ([body] if isinstance(body, Post) else body.posts if body.unticked else ())
        )
        if watermark := self._outside.due(plain):
            if not self._outside.sent:
                # It makes the wall's periods end now.
                self.context.store.write(
                    [SourceHealth(key=API, time_ms=watermark.at_ms, state="reading", replay=False)]
                )
            self.context.send(
                [encode(each, watermark) for each in self.context.layout.partitions(Topic.TICKS)]
            )
            self._outside.sent = watermark


class Conversations(Stage[Posts]):
    """A brand's post and the replies to it share a partition, so no two analysers see them at once."""

    topic = Topic.CONVERSATIONS

    def __init__(self, context: Context, partitions: Collection[Partition]) -> None:
        super().__init__(context, partitions)
        self._analyser = Analyser(context.store, context.model(), context.config)

    def take(self, deliveries: Sequence[Delivery[Posts]]) -> None:
        arrival_ms = min(each.body.arrival_ms or each.arrival_ms for each in deliveries)
        _analyse(
            self.context,
            self._analyser,
            [post for each in deliveries for post in each.body.copies],
            arrival_ms,
        )
        count_inputs(
            _analyse(
                self.context,
                self._analyser,
                [post for each in deliveries for post in each.body.posts],
                arrival_ms,
            )
        )
