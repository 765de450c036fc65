"""The bodies of each topic's messages."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from goodword.domain.alerts import Alert, Notice
from goodword.domain.commands import Command
from goodword.domain.mentions import Mention, Removal
from goodword.domain.posts import Post
from goodword.domain.records import Record
from goodword.domain.sources import DeadLetter, SourceHealth, Watermark
from goodword.store.records import by_kind
from streams.topics import Topic


class Posts(Struct, frozen=True, omit_defaults=True):
    posts: Sequence[Post] = ()
    # Second copies, of posts that belong to two conversations. They are not counted as inputs.
    copies: Sequence[Post] = ()
    # When the posts reached the posts topic. None on that topic itself.
    arrival_ms: int | None = None
    # Their sender, like a producer of plain posts, sends no watermarks.
    unticked: bool = False


class Records(Struct, frozen=True, omit_defaults=True):
    """Records that are yet to be stored, on the mentions topic, or have been, on the events topic."""

    mentions: Sequence[Mention] = ()
    removed: Sequence[Removal] = ()
    alerts: Sequence[Alert] = ()
    sources: Sequence[SourceHealth] = ()
    notices: Sequence[Notice] = ()
    # When the mentions' posts reached the posts topic.
    arrival_ms: int | None = None

    @classmethod
    def of(cls, records: Iterable[Record]) -> "Records":
        own = by_kind(records)
        return cls(own[Mention], own[Removal], own[Alert], own[SourceHealth], own[Notice])

    @property
    def all(self) -> list[Record]:
        return [*self.mentions, *self.removed, *self.alerts, *self.sources, *self.notices]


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
