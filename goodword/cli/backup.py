"""`goodword backup`"""

import argparse
import logging
from pathlib import Path

from goodword.cli import options

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a new file, such as monday.jsonl.gz")
    options.add_config_options(parser, brand_help=argparse.SUPPRESS)
    options.add_store_options(parser)


def run(args: argparse.Namespace) -> None:
    from goodword.cli.output import with_progress
    from goodword.store import open_store
    from goodword.store.backups import write_backup
    from goodword.store.contents import contents, described

    with open_store(options.config_from(args), create=False) as store:
        counts = write_backup(with_progress(contents(store)), args.file)
    log.info("Wrote %s to %s", described(counts), args.file)
