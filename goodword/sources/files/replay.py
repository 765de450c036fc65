"""The replay of files, merged in time order."""

import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from goodword.domain.batching import batched
from goodword.domain.clock import now_ms
from goodword.domain.posts import Post
from goodword.domain.sources import SourceHealth
from goodword.sources.batch import MAX_POSTS_IN_A_BATCH, Batch, end_of_last_minute
from goodword.sources.files.reader import ReadOptions, read_file
from goodword.sources.files.spool import open_spool

_PACE_STEP_S = 0.2
# A paced replay jumps over a silence that would take more steps than this to sit through.
_MAX_EMPTY_STEPS = 15


def _steps(posts: Iterable[Post], step_ms: float) -> Iterator[list[Post]]:
    """Group posts by step of event time, empty steps included."""
    due: list[Post] = []
    step = None
    for post in posts:
        steps_on = 0 if step is None else int(post.time_ms // step_ms) - step
        for _ in range(min(steps_on, _MAX_EMPTY_STEPS)):
            yield due
            due = []
        due.append(post)
        step = int(post.time_ms // step_ms)
    yield due


class Replay:
    """A replay of files. It checks them all before it yields a post, so a bad file stores nothing."""

    def __init__(self, paths: Sequence[Path], options: ReadOptions, speed: float | None = None) -> None:
        self._paths = paths
        self._options = options
        self._speed = speed
        self.rows: int | None = None
        # While true, pacing is off: a resumed replay need not sit through what is already stored.
        self.skip_pacing = False

    def __iter__(self) -> Iterator[Batch]:
        with open_spool() as spool:
            for path in self._paths:
                spool.add(str(path), read_file(path, self._options))
            self.rows = spool.rows
            yield Batch(news=[SourceHealth(key="files", time_ms=now_ms(), state="reading", replay=True)])
            yield Batch(skipped={"not a post": spool.skipped})
            yield from (
                Batch(dead_letters=letters) for letters in batched(spool.dead_letters(), MAX_POSTS_IN_A_BATCH)
            )
            newest_ms = 0
            for posts in self._paced(spool.in_time_order()):
                newest_ms = max([newest_ms, *(post.time_ms for post in posts if post.dated)])
                yield Batch(posts, until_ms=newest_ms)
            ended = SourceHealth(key="files", time_ms=now_ms(), state="ended", replay=True)
            yield Batch(news=[ended], until_ms=end_of_last_minute(newest_ms, now_ms()))

    def _paced(self, posts: Iterator[Post]) -> Iterator[list[Post]]:
        if self._speed is None:
            yield from batched(posts, MAX_POSTS_IN_A_BATCH)
            return
        for due in _steps(posts, 1000 * _PACE_STEP_S * self._speed):
            ends = time.monotonic() + _PACE_STEP_S
            yield from batched(due, MAX_POSTS_IN_A_BATCH)
            if not self.skip_pacing:
                time.sleep(max(0, ends - time.monotonic()))
