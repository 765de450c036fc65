"""`goodword forget`"""

import argparse
import logging

from goodword.cli import options

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("author", metavar="AUTHOR", help=options.AUTHOR)
    options.add_config_options(parser, brand_help=argparse.SUPPRESS)
    options.add_store_options(parser)


def run(args: argparse.Namespace) -> None:
    from goodword.pipeline.forget import forget, people_meant
    from goodword.store import open_store

    config = options.config_from(args)
    with open_store(config, create=False) as store:
        people = people_meant(store, args.author)
        erased = len(forget(store, people))
    whom = people[0] if people else args.author
    log.info("Erased %d mentions by %s. Their posts will be skipped from now on", erased, whom)
    if config.elasticsearch.url:
        log.info(
            "Elasticsearch keeps deleted text on disk for a while: run this again in a minute to purge it"
        )
