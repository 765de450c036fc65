"""The Faust app: an agent for each stage, and what they share."""

import asyncio
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import faust
from aiokafka import errors
from faust.exceptions import NotReady, ProducerSendError
from faust.types import TP
from msgspec.structs import replace

from agents.analysis import Analysis, Conversations
from agents.coordinator import Coordinator
from agents.detection import Detection
from agents.indexing import DeadLetterIndexing, Indexing
from agents.lag import LagMonitor
from agents.liveness import BrokerLiveness
from agents.metrics import serve_metrics
from agents.runner import Runner, halt, halting
from agents.scoring import Scoring
from agents.settings import faust_settings
from agents.stage import Context, Stage
from goodword.cli.main import run_plainly
from goodword.config import Config, load_config
from goodword.domain.errors import GoodwordError, UnavailableError
from goodword.nlp.loading import open_model
from goodword.nlp.model import Model
from goodword.notify.routing import destinations
from goodword.store.brands import with_brand_ids
from goodword.store.elastic import ElasticStore
from streams.admin import Admin, Offsets
from streams.codec import Outgoing
from streams.topics import Partition, topic_name, topics_by_name, worker_group

STAGES = (Analysis, Conversations, Indexing, DeadLetterIndexing, Scoring, Detection, Coordinator)
_MAX_STOP_S = 25


class Worker(faust.App):
    class Settings(faust.App.Settings):  # type: ignore[misc,valid-type]
        # The command line would turn Faust's own pages on, and serve them on every interface.
        web_enabled = property(lambda _: False, lambda *_: None)

    def __init__(self, config: Config, open_model: Callable[[Config], Model]) -> None:
        if not config.elasticsearch.url:
            raise GoodwordError("a worker needs Elasticsearch: set GOODWORD_ELASTICSEARCH to its URL")
        # Now, and not on the day when this worker takes delivery over.
        destinations(config)
        super().__init__(worker_group(config.kafka), **faust_settings(config))
        self._config = config
        # The runner does the retrying, as it can leave off for a rebalance.
        self._model = cache(
            partial(open_model, replace(config, triton=replace(config.triton, retry_seconds=0)))
        )
        self._admin = Admin(config.kafka)
        # Lost well before the group would give this worker up.
        self._liveness = BrokerLiveness(config.worker.session_seconds / 2)
        self._context: Context | None = None
        self._opening = threading.Lock()
        self._stopping = threading.Event()
        self._runners = [self._add_agent(kind) for kind in STAGES]
        self.on_partitions_revoked.connect(self._revoke)
        self.on_partitions_assigned.connect(self._assign)  # type: ignore[arg-type]

    def _add_agent(self, kind: type[Stage[Any]]) -> Runner:
        runner = Runner(kind, self._open_context, self._commit)
        name = topic_name(self._config.kafka, kind.topic)
        topic = self.topic(name, acks=False, schema=_RawSchema())
        self.agent(topic, name=kind.__name__.lower())(runner.consume)
        return runner

    async def on_first_start(self) -> None:
        with halting():
            self.conf.datadir.mkdir(parents=True, exist_ok=True)
            url = serve_metrics(self._config.worker.metrics_address)
            print(f"Metrics are at {url}", file=sys.stderr, flush=True)
            # Faust would crash without Kafka, and wait in silence without the topics.
            self._admin.layout()
        threading.Thread(target=self._monitor_lag, name="lag", daemon=True).start()
        for runner in self._runners:
            self.add_future(runner.run_timer())
        await super().on_first_start()

    async def on_stop(self) -> None:
        self._stopping.set()
        deadline = threading.Timer(_MAX_STOP_S, halt, [GoodwordError("gave up waiting to stop cleanly")])
        deadline.daemon = True
        deadline.start()
        await self._revoke()
        await super().on_stop()

    async def _revoke(self, *_: object, **__: object) -> None:
        await asyncio.gather(*(runner.revoke() for runner in self._runners))

    async def _assign(self, _: object, assigned: set[TP], **__: object) -> None:
        await self._revoke()
        topics = topics_by_name(self._config.kafka)
        for runner in self._runners:
            runner.assign([Partition(topics[tp.topic], tp.partition) for tp in assigned])

    def _open_context(self) -> Context:
        with self._opening:
            if self._context is None:
                layout, store = self._admin.layout(), ElasticStore(self._config.elasticsearch)
                config = with_brand_ids(store, self._config)
                self._context = Context(
                    config, store, self._model, self._admin, layout, self._liveness, self._send
                )
            return self._context

    def _monitor_lag(self) -> None:
        with halting():
            # With a client of its own, so that no stage's wait for Kafka can pass for silence.
            monitor = LagMonitor(Admin(self._config.kafka), self._liveness, self._send)
            monitor.run(self._config.worker.session_seconds / 10, self._stopping)

    async def _commit(self, offsets: Offsets) -> bool:
        by_name = {
            TP(topic_name(self._config.kafka, partition.topic), partition.number): offset
            for partition, offset in offsets.items()
        }
        # The public `commit` takes its offsets from Faust's acks.
        return bool(await self.consumer._commit(by_name))  # type: ignore[attr-defined]

    def _send(self, messages: Sequence[Outgoing]) -> None:
        if messages:
            asyncio.run_coroutine_threadsafe(self._deliver(messages), self.loop).result()

    async def _deliver(self, messages: Sequence[Outgoing]) -> None:
        try:
            deliveries = [
                await self.producer.send(
                    topic_name(self._config.kafka, message.partition.topic),
                    key=None,
                    value=message.value,
                    partition=message.partition.number,
                    timestamp=None,
                    headers=message.headers,
                )
                for message in messages
            ]
            await asyncio.gather(*deliveries)
        except (errors.KafkaError, NotReady, ProducerSendError) as error:
            cause = error.__cause__ or error
            if isinstance(cause, errors.TopicAuthorizationFailedError | errors.MessageSizeTooLargeError):
                raise GoodwordError(f"Kafka refused a message: {cause!r}") from error
            raise UnavailableError(f"can't send to Kafka: {cause!r}") from error


def configured_worker(open_model: Callable[[Config], Model] = open_model) -> Worker:
    """Make the app. Like our commands, it sets the process up, and exits on a mistake in the settings."""
    made: list[Worker] = []
    run_plainly(lambda: made.append(Worker(load_config(), open_model)))
    return made[0]


class _RawSchema(faust.Schema):  # type: ignore[type-arg]
    """A schema that leaves decoding to us, since Faust stalls on a message that it can't decode."""

    def loads_key(self, *_: Any, **__: Any) -> None:
        return None

    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value
