"""What sources hand on, to the monitor or to Kafka."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from goodword.domain.alerts import Notice
from goodword.domain.posts import Outcome, Post
from goodword.domain.sources import Cursor, DeadLetter, SourceHealth
from goodword.domain.times import MINUTE_MS, floor_ms

MAX_POSTS_IN_A_BATCH = 256


class Batch(NamedTuple):
    posts: Sequence[Post] = ()
    dead_letters: Sequence[DeadLetter] = ()
    news: Sequence[SourceHealth | Notice] = ()
    # The tick: once this batch is stored, the minutes that end by this time may be closed.
    until_ms: int = 0
    # Inputs that the source itself passed over.
    skipped: Mapping[Outcome, int] = {}
    # To be saved only once the rest is durable.
    cursors: Sequence[Cursor] = ()

    @property
    def inputs(self) -> int:
        return len(self.posts) + len(self.dead_letters) + sum(self.skipped.values())


def end_of_last_minute(newest_ms: int, now_ms: int) -> int:
    """The tick of a source that has ended. A minute that is still going on stays open for other sources."""
    return min(floor_ms(newest_ms, MINUTE_MS) + MINUTE_MS, now_ms) if newest_ms else 0
