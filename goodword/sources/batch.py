"""The batches and checkpoints that sources produce."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from goodword.domain.alerts import Notice
from goodword.domain.posts import Outcome, Post
from goodword.domain.sources import Cursor, DeadLetter, SourceHealth
from goodword.domain.times import MINUTE_MS, floor_ms

MAX_POSTS_IN_A_BATCH = 256
# None is an event that holds no post, such as a like.
Input = Post | DeadLetter | None


class Batch(NamedTuple):
    posts: Sequence[Post] = ()
    dead_letters: Sequence[DeadLetter] = ()
    news: Sequence[SourceHealth | Notice] = ()
    # The watermark: once this batch is stored, the minutes that end by this time may be closed.
    until_ms: int = 0
    # Inputs that the source itself skipped.
    skipped: Mapping[Outcome, int] = {}
    # To be saved only once the rest is durable.
    cursors: Sequence[Cursor] = ()

    @property
    def inputs(self) -> int:
        return len(self.posts) + len(self.dead_letters) + sum(self.skipped.values())


def end_of_last_minute(newest_ms: int, now_ms: int) -> int:
    """Return an ended source's watermark. The current minute stays open for other sources."""
    return min(floor_ms(newest_ms, MINUTE_MS) + MINUTE_MS, now_ms) if newest_ms else 0


class Checkpoint(NamedTuple):
    """A source's progress: `cursor` covers all that it yielded, and every post before `until_ms` has come."""

    cursor: str | None
    # None where posts are always dated on arrival.
    until_ms: int | None


@dataclass
class SourceBatch:
    """The inputs that one live source has read since its previous batch."""

    posts: list[Post] = field(default_factory=list)
    dead_letters: list[DeadLetter] = field(default_factory=list)
    skipped: Counter[Outcome] = field(default_factory=Counter)
    mark: Checkpoint | None = None
    trouble: str | None = None

    def add(self, item: Input) -> None:
        if item is None:
            self.skipped["not a post"] += 1
        elif isinstance(item, Post):
            self.posts.append(item)
        else:
            self.dead_letters.append(item)


def single_batches(inputs: Iterable[Input]) -> Iterator[SourceBatch]:
    for item in inputs:
        (batch := SourceBatch()).add(item)
        yield batch
