"""What a live source hands to the loop that makes batches."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from goodword.domain.posts import Outcome, Post
from goodword.domain.sources import DeadLetter
from goodword.sources.files.reader import Input


class Checkpoint(NamedTuple):
    """`cursor` covers all that was yielded so far, and every post from before `until_ms` has come."""

    cursor: str | None
    # None where posts are always dated on arrival.
    until_ms: int | None


@dataclass
class SourceBatch:
    """What a live source has brought since its last."""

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


def one_by_one(inputs: Iterable[Input]) -> Iterator[SourceBatch]:
    for item in inputs:
        (haul := SourceBatch()).add(item)
        yield haul
