"""From producing a plain post to its mention on the wall's websocket, with real inference on Triton."""

import json
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from websockets.sync.client import ClientConnection, connect

from benchmarks.cluster.posts import BRAND_TABLES, TERMS, endless_posts
from goodword.domain.retry import retry_forever
from goodword.watchlist.matching import Matcher
from infra.stack import Stack
from streams.codec import Outgoing
from streams.publisher import Publisher
from streams.topics import Topic

POSTS_A_SECOND = 50
# Long enough for every index to be created, which happens once in a cluster's life.
WARM_UP_S = 20
_PATIENCE_S = 120


def _produce(publisher: Publisher, posts: Iterable[dict[str, str]]) -> dict[str, float]:
    """When each post was due. Timing from then, a producer that is held up can't hide a delay."""
    due, started = {}, time.perf_counter()
    for number, (post, partition) in enumerate(zip(posts, cycle(publisher.layout.partitions(Topic.POSTS)))):
        due[post["id"]] = started + number / POSTS_A_SECOND
        time.sleep(max(0, due[post["id"]] - time.perf_counter()))
        publisher.send([Outgoing(partition, json.dumps(post).encode(), None)])
    return due


def _listen(socket: ClientConnection, posts: int) -> dict[str, float]:
    heard: dict[str, float] = {}
    deadline = time.perf_counter() + posts / POSTS_A_SECOND + _PATIENCE_S
    while len(heard) < posts:
        event = json.loads(socket.recv(deadline - time.perf_counter()))
        for mention in event.get("mentions", ()):
            heard.setdefault(mention["id"], time.perf_counter())
    return heard


def _delays(publisher: Publisher, socket: ClientConnection, posts: list[dict[str, str]]) -> list[float]:
    with ThreadPoolExecutor() as beside:
        heard = beside.submit(_listen, socket, len(posts))
        due = _produce(publisher, posts)
        return [heard_s - due[post_id] for post_id, heard_s in heard.result().items()]


def measure_latency(folder: Path, servers: Mapping[str, str], seconds: int) -> list[float]:
    """In seconds, for every post."""
    matcher = Matcher(TERMS)
    posts = (post for post in endless_posts() if matcher.find(post["text"]))
    with Stack(folder, servers, BRAND_TABLES) as stack, Publisher(stack.config.kafka) as publisher:
        wall, worker = stack.start_wall(), stack.start_worker()
        while not ((url := wall.address("The wall is at")) and retry_forever(publisher.admin.has_workers)):
            for process in (wall, worker):
                if process.poll() is not None:
                    raise SystemExit(process.output())
            time.sleep(0.2)
        with connect(f"{url.replace('http', 'ws')}/ws", max_queue=None, proxy=None) as socket:
            _delays(publisher, socket, list(islice(posts, WARM_UP_S * POSTS_A_SECOND)))
            return _delays(publisher, socket, list(islice(posts, seconds * POSTS_A_SECOND)))
