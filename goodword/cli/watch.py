"""`goodword watch`"""

import argparse

from goodword.cli import options
from goodword.domain.errors import GoodwordError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help=f"{options.SOURCES}. With none, posts come only by the API",
    )
    parser.add_argument(
        "--once", action="store_true", help="exit when the sources end; no wall unless --port is given"
    )
    parser.add_argument(
        "--speed", type=options.positive_number, metavar="N", help="replay files at N times real time"
    )
    parser.add_argument(
        "--page-on-replay", action="store_true", default=None, help="deliver alerts about old posts too"
    )
    options.add_config_options(parser)
    options.add_store_options(parser)
    options.add_model_options(parser)
    options.add_wall_options(parser)
    options.add_post_file_options(parser)


def run(args: argparse.Namespace) -> None:
    from goodword.cli.session import run_monitor
    from goodword.sources.feed import Feed

    if args.once and not args.sources:
        raise GoodwordError(f"name a source: {options.SOURCES}")
    config = options.config_from(args)
    feed = Feed(args.sources, options.read_options_from(args), config, args.speed, args.once)
    run_monitor(feed, config, once=args.once, serve=not args.once or args.port is not None)
