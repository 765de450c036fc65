"""`goodword report`"""

import argparse
import sys
from pathlib import Path

from goodword.cli import options, selecting
from goodword.domain.errors import GoodwordError

_USUAL_DAYS = 7


def add_arguments(parser: argparse.ArgumentParser) -> None:
    selecting.add_arguments(parser, brand_help="the brand; needless if you have one that is not a competitor")
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")


def run(args: argparse.Namespace) -> None:
    from goodword.exports.report.page import report_page
    from goodword.store import open_store

    config = options.config_from(args)
    with open_store(config, create=False) as store:
        selection = selecting.selection_from(args, store)
        brands = [
            each for each in selection.each_brand() if args.brand or not config.brand(each.name).competitor
        ]
        if len(brands) != 1:
            raise GoodwordError(
                f"name one brand with --brand; brands: {selecting.listed_brands(selection.view)}"
            )
        has_start = args.since is not None or args.days
        page = report_page(brands[0] if has_start else brands[0].last_days(_USUAL_DAYS)).encode()
    (args.out.write_bytes if args.out else sys.stdout.buffer.write)(page)
