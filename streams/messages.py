"""What each topic carries."""

from collections.abc import Sequence

from msgspec import Struct

from goodword.domain.alerts import Alert, Notice
from goodword.domain.mentions import Mention
from goodword.domain.posts import Post
from goodword.domain.records import Record
from goodword.domain.sources import DeadLetter, SourceHealth
from goodword.pipeline.commands import Command
from streams.topics import Topic


class Posts(Struct, frozen=True, omit_defaults=True):
    posts: Sequence[Post] = ()
    # Second copies, of posts that belong to two conversations. They are not counted as inputs.
    copies: Sequence[Post] = ()
    # When the posts reached the posts topic. None on that topic itself.
    arrival_ms: int | None = None
    # Their sender has no clock of its own, as a producer of plain posts has none.
    unticked: bool = False


class Records(Struct, frozen=True, omit_defaults=True):
    """On the mentions topic they are yet to be stored, and on the events topic they have been."""

    mentions: Sequence[Mention] = ()
    # Those that leave the store, without their text.
    removed: Sequence[Mention] = ()
    alerts: Sequence[Alert] = ()
    sources: Sequence[SourceHealth] = ()
    notices: Sequence[Notice] = ()
    # When the mentions' posts reached the posts topic.
    arrival_ms: int | None = None

    @property
    def all(self) -> list[Record]:
        return [*self.mentions, *self.alerts, *self.sources, *self.notices]


class Watermark(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The posts of `source` from before `until_ms` were all in the posts topic when this was sent."""

    source: str
    until_ms: int
    # By the clock: when that was so, and when the source last had posts in hand.
    at_ms: int
    busy_ms: int
    ended: bool = False
    # The source sends no ticks of its own, so its time runs on from here at the pace of the clock.
    runs_on: bool = False
    # Those that the feed is meant to read for ever, which are down if its ticks stop.
    networks: tuple[str, ...] = ()


class Original(Struct, frozen=True):
    """A message, whole, so that it can be sent again."""

    topic: Topic
    value: bytes | None
    version: bytes | None


class Rejected(Struct, frozen=True, omit_defaults=True):
    letter: DeadLetter
    # None for a row of a file, and for a message too large to keep.
    original: Original | None = None


BODIES: dict[Topic, object] = {
    Topic.POSTS: Posts,
    Topic.CONVERSATIONS: Posts,
    Topic.MENTIONS: Records,
    Topic.EVENTS: Records,
    Topic.TICKS: Watermark,
    Topic.CONTROL: Command,
    Topic.DEAD_LETTERS: Rejected,
}
