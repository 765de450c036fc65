"""A source that delivers posts as they come, such as standard input."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from queue import Empty, Queue

from goodword.records import DeadLetter, Post, SourceHealth
from goodword.sources.batch import MOST_POSTS_IN_A_BATCH, Batch
from goodword.sources.pulse import Pulse
from goodword.times import now_ms

_TICK_S = 1.0
# A full queue stops the reader, which pushes back on whatever feeds it.
_QUEUED_ROWS = 4 * MOST_POSTS_IN_A_BATCH

_Item = Post | DeadLetter | Exception | None


def _read_into(queue: Queue[_Item], rows: Iterable[Post | DeadLetter]) -> None:
    try:
        for row in rows:
            queue.put(row)
    except Exception as error:  # raised again by the consumer, once the rows before it are handed on
        queue.put(error)
    else:
        queue.put(None)


def live_batches(
    name: str, rows: Iterable[Post | DeadLetter], lateness_ms: int, endless: bool
) -> Iterator[Batch]:
    """A batch as soon as there are rows, or else a tick a second. An `endless` source that ends is down."""
    queue: Queue[_Item] = Queue(_QUEUED_ROWS)
    threading.Thread(target=_read_into, args=(queue, rows), daemon=True).start()
    pulse = Pulse(name, lateness_ms)
    while True:
        items = []
        with suppress(Empty):
            items.append(queue.get(timeout=_TICK_S))
            while len(items) < MOST_POSTS_IN_A_BATCH:
                items.append(queue.get_nowait())
        now = now_ms()
        posts = [item for item in items if isinstance(item, Post)]
        pulse.hear(posts, now)
        dead_letters = [item for item in items if isinstance(item, DeadLetter)]
        yield Batch(posts, dead_letters, pulse.news(now), pulse.until_ms(now))

        if items and not isinstance(items[-1], Post | DeadLetter):
            ended = [SourceHealth(key=name, time_ms=now, state="ended", replay=False)]
            yield Batch(
                news=pulse.news(now, ended=True) if endless else ended, until_ms=pulse.closing_ms(now)
            )
            if items[-1]:
                raise items[-1]
            return
