"""Keeps a network source connected, and sifts from it the posts that concern a brand."""

import logging
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from goodword.domain.errors import GoodwordError
from goodword.domain.identities import digest
from goodword.domain.posts import Post
from goodword.domain.retry import backoff
from goodword.domain.sources import DeadLetter
from goodword.sources.base import Source
from goodword.sources.batch import MAX_POSTS_IN_A_BATCH, Checkpoint, Input, SourceBatch
from goodword.sources.calls import SourceError, network_faults
from goodword.sources.files.reader import ReadOptions, RowParser
from goodword.watchlist.watchlist import Watchlist

log = logging.getLogger(__name__)

_FIRST_WAIT_S, _LONGEST_WAIT_S = 1, 320
# A connection that has lasted this long starts the waits afresh.
_STEADY_S = 60
_REPORT_EVERY_S = 1
_PARENTS_REMEMBERED = 10_000


class Supervisor:
    def __init__(
        self,
        source: Source,
        watchlist: Watchlist,
        cursor: str | None,
        pause: Callable[[float], object] = time.sleep,
    ) -> None:
        self._source, self._watchlist, self._cursor, self._pause = source, watchlist, cursor, pause
        self._haul = SourceBatch()
        self._parents_in_hand: OrderedDict[str, None] = OrderedDict()

    def hauls(self, retry: bool = True) -> Iterator[SourceBatch]:
        """It ends only with its source. Each failure is a haul with a `trouble`."""
        delays = backoff(_FIRST_WAIT_S, _LONGEST_WAIT_S)
        while True:
            started_s, wait_s = time.monotonic(), 0.0
            try:
                with network_faults():
                    yield from self._connection()
                yield self._take()
                return
            except SourceError as error:
                trouble, wait_s = str(error), error.wait_s
            except GoodwordError as error:
                trouble, retry = str(error), False
            except Exception as error:  # a server can answer anything, and must not stop the other sources
                trouble = f"its answer was not understood ({type(error).__name__})"
            log.warning("%s: %s%s", self._source.name, trouble, "; trying again" * retry)
            self._haul.trouble = trouble
            yield self._take()
            if not retry:
                return
            if time.monotonic() - started_s > _STEADY_S:
                delays = backoff(_FIRST_WAIT_S, _LONGEST_WAIT_S)
            self._pause(max(wait_s, next(delays)))

    def _take(self) -> SourceBatch:
        haul, self._haul = self._haul, SourceBatch()
        return haul

    def _waiting_rows(self) -> int:
        return len(self._haul.posts) + len(self._haul.dead_letters)

    def _connection(self) -> Iterator[SourceBatch]:
        parse, due_s = RowParser(self._source.name, ReadOptions(live=True)), 0.0
        for item in self._source.read(self._cursor):
            if isinstance(item, Checkpoint):
                self._haul.mark, self._cursor = item, item.cursor or self._cursor
                # A mark with no time is a poll's last, after which nothing comes for long.
                if not (self._waiting_rows() or item.until_ms is None or time.monotonic() >= due_s):
                    continue
            else:
                self._sift(parse(item), parse)
                if self._waiting_rows() < MAX_POSTS_IN_A_BATCH:
                    continue
            yield self._take()
            due_s = time.monotonic() + _REPORT_EVERY_S

    def _renamed(self, post: Post) -> Post:
        aliases = self._source.aliases
        if aliases.keys().isdisjoint((post.author, post.reply_to_author, *post.accounts_named)):
            return post
        return replace(
            post,
            author=aliases.get(post.author or "", post.author),
            reply_to_author=aliases.get(post.reply_to_author or "", post.reply_to_author),
            accounts_named=tuple(aliases.get(name, name) for name in post.accounts_named),
        )

    def _is_new_parent(self, post_id: str) -> bool:
        is_new = post_id not in self._parents_in_hand
        self._parents_in_hand[post_id] = None
        if len(self._parents_in_hand) > _PARENTS_REMEMBERED:
            self._parents_in_hand.popitem(last=False)
        return is_new

    def _sift(self, item: Input, parse: RowParser) -> None:
        if isinstance(item, DeadLetter):
            # Its position counts from this run's start, and it comes again when the source resumes.
            item = replace(item, key=digest(item.source, item.raw))
        if not isinstance(item, Post) or item.deleted:
            self._haul.add(item)
            return
        post, owner = self._renamed(item), self._watchlist.owner
        if owner(post.author):
            self._is_new_parent(post.id)
        elif self._watchlist.request(post).brands:
            post = self._source.complete(post)
        # An edit may have taken a brand out of a post that we hold.
        elif not post.version:
            self._source.unpacker.forget(post.id)  # which leaves its cache to the posts that matter
            self._haul.skipped["no brand"] += 1
            return
        if post.reply_to and owner(post.reply_to_author) and self._is_new_parent(post.reply_to):
            parents = map(parse, self._source.parent_of(post))
            self._haul.posts += [self._renamed(each) for each in parents if isinstance(each, Post)]
        self._haul.add(post)
