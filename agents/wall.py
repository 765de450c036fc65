"""The wall of a cluster: it reads the store, hears the events topic, and sends commands to the workers."""

import logging
from contextlib import ExitStack, closing, suppress

from goodword.cli import options
from goodword.cli.main import Parser, run_plainly
from goodword.config import Config
from goodword.domain.errors import BadRowError, GoodwordError, missing_extra
from goodword.domain.retry import retry_forever
from goodword.sources.batch import Batch
from goodword.store import open_store
from goodword.web.server import Wall

log = logging.getLogger("goodword.web")


@missing_extra("cluster")
def serve(config: Config) -> None:
    from streams.codec import decode
    from streams.feeder import batch_messages
    from streams.publisher import Publisher
    from streams.reader import Reader
    from streams.topics import Topic

    if not config.elasticsearch.url:
        raise GoodwordError("a cluster's wall needs Elasticsearch: set GOODWORD_ELASTICSEARCH to its URL")
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        store = stack.enter_context(open_store(config))
        publisher = stack.enter_context(Publisher(config.kafka))
        events = stack.enter_context(closing(Reader(config.kafka)))
        # In no group, so that every wall hears everything. What is older is in the store.
        events.start_at(publisher.admin.ends(publisher.layout.partitions(Topic.EVENTS)))

        def accept(batch: Batch) -> None:
            publisher.send(batch_messages(publisher.layout, batch, unticked=True))

        wall = stack.enter_context(Wall(store, config, publisher.send_command, accept))
        log.info("The wall is at %s", wall.url)
        while True:
            for message in retry_forever(events.poll):
                # The workers read this topic too, and make the dead letter.
                with suppress(BadRowError):
                    if records := decode(message):
                        wall.publish(records.all)


def main() -> None:
    parser = Parser(prog="python -m agents.wall", description=__doc__)
    options.add_config_options(parser)
    options.add_wall_options(parser)
    args = parser.parse_args()
    run_plainly(lambda: serve(options.config_from(args)))


if __name__ == "__main__":
    main()
