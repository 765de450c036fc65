"""`goodword forget`"""

import argparse
import logging

from goodword.cli import options

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "author", metavar="AUTHOR", help="as `export mentions` shows them, in any letter case"
    )
    options.add_config_options(parser, brand_help=argparse.SUPPRESS)
    options.add_store_options(parser)


def run(args: argparse.Namespace) -> None:
    from goodword.domain.errors import GoodwordError
    from goodword.domain.identities import account
    from goodword.pipeline.commands import Forget, forget
    from goodword.store import open_store

    if not account(args.author):
        raise GoodwordError("name the author to forget")
    config = options.config_from(args)
    with open_store(config, create=False) as store:
        erased = forget(store, Forget(args.author))
    log.info("Erased %d mentions by %s. Their posts will be skipped from now on", erased, args.author)
    if config.elasticsearch.url:
        log.info(
            "Elasticsearch keeps deleted text on disk for a while: run this again in a minute to purge it"
        )
