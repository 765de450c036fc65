"""A running cluster, and `goodword watch` beside it to say what it should find."""

import json
import time
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from urllib.request import urlopen

from prometheus_client.parser import text_string_to_metric_families

from goodword.analytics.history import History
from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.domain.retry import retry_forever
from goodword.domain.times import HOUR_MS, MINUTE_MS, iso
from goodword.exports import rows as exports
from goodword.store import open_store
from goodword.store.filters import ALL_TIME
from goodword.store.sqlite import SqliteStore
from infra.services.install import tail
from infra.stack import Stack
from streams.admin import Admin
from streams.barrier import Barrier
from streams.codec import Outgoing
from streams.publisher import Publisher
from streams.topics import Topic
from tests.support import EXPORTS, goodword, json_lines, posts_with_crisis, wait_for

PATIENCE_S = 240
_SETTINGS = """
kafka.partitions = 4
worker.session_seconds = 10
worker.snapshot_seconds = 1
"""


def brand_tables(brands):
    return "".join(f'[brands.{brand}]\nterms = ["@{brand.lower()}"]\n' for brand in brands)


def story(brand, start_ms):
    """Made-up rows, oldest first: a calm day with conversations, a crisis, and the calm after it."""
    before = posts_with_crisis(start_ms)
    after = posts_with_crisis(start_ms + 31 * HOUR_MS, calm_hours=3)[:45]
    rows = [
        row | {"id": f"{brand}-{n}", "text": row["text"].replace("Acme", brand)}
        for n, row in enumerate(before + after)
    ]
    for hour in range(1, 30):
        rows += _conversation(brand, f"{brand}-talk{hour}", start_ms + hour * HOUR_MS + 10_000)
    rows += [rows[7], rows[8] | {"id": f"{brand}-none", "text": "Lovely weather today"}]
    return sorted(rows, key=lambda row: row["created_at"])


def _conversation(brand, name, time_ms):
    def row(suffix, author, text, parent, after_ms):
        reply_to = parent and name + parent
        created_at = iso(time_ms + after_ms)
        return {
            "id": name + suffix,
            "author": author,
            "text": text,
            "reply_to": reply_to,
            "created_at": created_at,
        }

    return [
        row("-early", "made_up_1", f"{brand} is right, it boils fast", "-post", -1000),
        row("-post", brand, "Our new kettle boils in a minute", None, 0),
        row("-yes", "made_up_2", "So true, mine is very quick", "-post", 1000),
        # A brand's post that is itself a reply, and is answered at once.
        row("-more", brand, "It comes in blue too", "-post", 2000),
        row("-blue", "made_up_3", "Yes, I love my blue one", "-more", 3000),
        row("-rival", "Rival", "Ours is faster than that", "-post", 4000),
        row("-no", "made_up_4", "No, yours is not faster", "-rival", 5000),
        row("-orphan", "made_up_5", f"Does {brand} ship abroad?", "-lost", MINUTE_MS),
    ]


def export_rows(store, what):
    return exports.EXPORTS[what](Selection(View(store)))


def hourly_scores(store):
    """Each brand's counts and image in each hour that has a mention, computed from the mentions."""
    history = History(Selection(View(store)))
    return {
        (brand, hour.start_ms, hour.counts, image)
        for brand in store.brands()
        for day in history.days(brand, ALL_TIME)
        for hour, image in zip(day.hours, day.images, strict=True)
    }


class Cluster:
    def __init__(self, stack, store, publisher):
        self.stack = stack
        self.store = store
        self.publisher = publisher
        self.workers = []
        self._reference = stack.directory / "reference"

    def wait_for(self, condition):
        """Fails at once, with its log, if a worker has died."""

        def checked():
            for worker in self.workers:
                assert worker.poll() is None, f"a worker ended:\n{tail(worker.output())}"
            # The conditions cost the servers something, and they share few cores with us.
            return condition() or time.sleep(0.2)

        return wait_for(checked, PATIENCE_S)

    def add_worker(self):
        self.workers.append(self.stack.start_worker())
        return self.workers[-1]

    def wait_until_all_work(self):
        def partitions():
            return [self.metric(worker, "goodword_partitions", topic="posts") for worker in self.workers]

        self.wait_for(lambda: all(held := partitions()) and sum(held) == self.stack.config.kafka.partitions)

    def metric(self, worker, name, **labels):
        if not (url := worker.address("Metrics are at")):
            return 0
        with urlopen(url, timeout=PATIENCE_S) as answer:
            families = text_string_to_metric_families(answer.read().decode())
        samples = (sample for family in families for sample in family.samples)
        return sum(
            each.value for each in samples if each.name == name and labels.items() <= each.labels.items()
        )

    def streams(self, *arguments):
        """The output of a command of `python -m streams`."""
        return self.stack.spawn("streams", ["python", "-m", "streams", *arguments]).finish()

    def goodword(self, *arguments):
        """The output of a command of `goodword`, run on the cluster's store."""
        return self.stack.spawn("goodword", ["goodword", *map(str, arguments)]).finish()

    def dead_letters(self):
        return json_lines(self.streams("dead-letters"))

    def produce(self, *values, version=None):
        """As any other producer might, to each partition of the posts topic in turn."""
        partitions = self.publisher.layout.partitions(Topic.POSTS)
        values = [json.dumps(value).encode() if isinstance(value, dict) else value for value in values]
        self.publisher.send(
            [Outgoing(partitions[n % len(partitions)], value, version) for n, value in enumerate(values)]
        )

    def rows(self, what, brand=None):
        return [row for row in export_rows(self.store, what) if brand in (None, row.get("brand"))]

    def closed_ms(self, brand):
        state = self.store.detector_states.one(brand)
        return state.time_ms if state else 0

    def kibana_scores(self):
        return {(each.brand, each.time_ms, each.counts, each.image) for each in self.store.score_points.all()}

    def watch(self, *files):
        """Run the files on one machine too."""
        goodword("watch", *files, "--once", "--config", self.stack.config_file, "--data", self._reference)

    def expected(self, what):
        with SqliteStore(self._reference) as reference:
            return list(export_rows(reference, what))

    def assert_agrees_with_watch(self, names=EXPORTS):
        with SqliteStore(self._reference) as reference:
            closed = {state.key: state.time_ms for state in reference.detector_states.all()}
            scores = hourly_scores(reference)
        self.wait_for(lambda: all(self.closed_ms(brand) >= ms for brand, ms in closed.items()))
        self.wait_until_idle()
        assert {brand: self.closed_ms(brand) for brand in closed} == closed
        for what in names:
            assert self.rows(what) == self.expected(what), what
        assert self.kibana_scores() == scores
        assert {(each.brand, each.author, each.posts) for each in self.store.advocate_scores.all()} >= {
            (row["brand"], row["author"], row["posts"]) for row in self.expected("advocates")
        }

    def wait_until_idle(self):
        with closing(Admin(self.stack.config.kafka)) as admin:
            # A new broker has no group coordinator at first.
            self.wait_for(partial(retry_forever, Barrier(admin, Topic).passed))


@contextmanager
def running(directory, kafka, elasticsearch, triton, settings, environment={}):  # noqa: B006
    servers = {f"GOODWORD_{server.name.upper()}": server.address for server in (kafka, elasticsearch, triton)}
    with ExitStack() as opened:
        stack = opened.enter_context(Stack(directory, servers | environment, _SETTINGS + settings))
        store = opened.enter_context(open_store(stack.config))
        yield Cluster(stack, store, opened.enter_context(Publisher(stack.config.kafka)))
