"""`goodword link`"""

import argparse
from pathlib import Path

from goodword.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_config_options(parser, brand_help="a brand to link, beside those stored (repeatable)")
    options.add_store_options(parser)
    parser.add_argument(
        "--wordnet",
        type=Path,
        metavar="DIR",
        help="also expand aspects from WordNet, as in /usr/share/wordnet",
    )
    parser.add_argument("--refresh", action="store_true", help="ask again what has been asked before")


def run(args: argparse.Namespace) -> None:
    from goodword.cli.output import write_json_lines
    from goodword.exports.graph.linking import expand_aspects, link_entities
    from goodword.store import open_store

    config = options.config_from(args)
    with open_store(config, create=False) as store:
        if args.wordnet:
            write_json_lines(expand_aspects(store, args.wordnet))
        write_json_lines(link_entities(store, config, args.refresh))
