"""The supervisor, which reconnects a network source and keeps only the posts that concern a brand."""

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
from goodword.sources.files.reader import ReadOptions, RowParser
from goodword.sources.transport import SourceError, network_errors
from goodword.watchlist.watchlist import Watchlist

log = logging.getLogger(__name__)

_FIRST_WAIT_S, _MAX_WAIT_S = 1, 320
# A connection that has lasted this long resets the backoff.
_BACKOFF_RESET_S = 60
_REPORT_EVERY_S = 1
_MAX_KNOWN_PARENTS = 10_000


class Supervisor:
    def __init__(
        self,
        source: Source,
        watchlist: Watchlist,
        cursor: str | None,
        pause: Callable[[float], object] = time.sleep,
    ) -> None:
        self._source, self._watchlist, self._cursor, self._pause = source, watchlist, cursor, pause
        self._batch = SourceBatch()
        self._known_parents: OrderedDict[str, None] = OrderedDict()

    def batches(self, retry: bool = True) -> Iterator[SourceBatch]:
        """Yield batches until the source ends. Each failure yields one with `trouble` set."""
        delays = backoff(_FIRST_WAIT_S, _MAX_WAIT_S)
        while True:
            started_s, wait_s = time.monotonic(), 0.0
            try:
                with network_errors():
                    yield from self._read_connection()
                yield self._flush()
                return
            except SourceError as error:
                trouble, wait_s = str(error), error.wait_s
            except GoodwordError as error:
                trouble, retry = str(error), False
            except Exception as error:  # a server can send anything, and must not stop the other sources
                trouble = f"its answer was not understood ({type(error).__name__})"
            log.warning("%s: %s%s", self._source.name, trouble, "; trying again" * retry)
            self._batch.trouble = trouble
            yield self._flush()
            if not retry:
                return
            if time.monotonic() - started_s > _BACKOFF_RESET_S:
                delays = backoff(_FIRST_WAIT_S, _MAX_WAIT_S)
            self._pause(max(wait_s, next(delays)))

    def _flush(self) -> SourceBatch:
        batch, self._batch = self._batch, SourceBatch()
        return batch

    def _pending_rows(self) -> int:
        return len(self._batch.posts) + len(self._batch.dead_letters)

    def _read_connection(self) -> Iterator[SourceBatch]:
        parse, due_s = RowParser(self._source.name, ReadOptions(live=True)), 0.0
        for item in self._source.read(self._cursor):
            if isinstance(item, Checkpoint):
                self._batch.mark, self._cursor = item, item.cursor or self._cursor
                # A checkpoint with no time is a poll's last, after which nothing comes for long.
                if not (self._pending_rows() or item.until_ms is None or time.monotonic() >= due_s):
                    continue
            else:
                self._filter(parse(item), parse)
                if self._pending_rows() < MAX_POSTS_IN_A_BATCH:
                    continue
            yield self._flush()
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
        is_new = post_id not in self._known_parents
        self._known_parents[post_id] = None
        if len(self._known_parents) > _MAX_KNOWN_PARENTS:
            self._known_parents.popitem(last=False)
        return is_new

    def _filter(self, item: Input, parse: RowParser) -> None:
        if isinstance(item, DeadLetter):
            # Its position counts from this run's start, and it comes again when the source resumes.
            item = replace(item, key=digest(item.source, item.raw))
        if not isinstance(item, Post) or item.deleted:
            self._batch.add(item)
            return
        post, owner = self._renamed(item), self._watchlist.owner
        if owner(post.author, post.network):
            self._is_new_parent(post.id)
        elif self._watchlist.request(post).brands:
            post = self._source.complete(post)
        # An edit may have taken a brand out of a post that we hold.
        elif not post.version:
            self._source.unpacker.forget(post.id)  # which leaves its cache to the posts that matter
            self._batch.skipped["no brand"] += 1
            return
        if post.reply_to and owner(post.reply_to_author, post.network) and self._is_new_parent(post.reply_to):
            parents = map(parse, self._source.parent_of(post))
            self._batch.posts += [self._renamed(each) for each in parents if isinstance(each, Post)]
        self._batch.add(post)
