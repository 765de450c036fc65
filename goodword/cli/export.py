"""`goodword export`"""

import argparse

from goodword.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = ("mentions", "brands", "advocates", "alerts", "dead-letters")
    parser.add_argument("what", choices=kinds, metavar="WHAT", help=", ".join(kinds))
    parser.add_argument("--format", choices=("jsonl", "csv"), default="jsonl", help="default: jsonl")
    options.add_config_options(parser, brand_help="only this brand (repeatable)")
    options.add_store_options(parser)


def run(args: argparse.Namespace) -> None:
    from goodword.cli.output import write_csv, write_json_lines
    from goodword.config.brands import parse_brand_option
    from goodword.exports import export_rows
    from goodword.store import open_store

    brands = [name for name, _ in map(parse_brand_option, args.brand)]
    with open_store(options.config_from(args), create=False) as store:
        (write_csv if args.format == "csv" else write_json_lines)(export_rows(store, args.what, brands))
