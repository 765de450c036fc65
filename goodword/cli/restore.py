"""`goodword restore`"""

import argparse
import logging
from pathlib import Path

from goodword.cli import options
from goodword.domain.errors import GoodwordError

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="what `goodword backup` wrote")
    parser.add_argument(
        "--merge", action="store_true", help="add it to a store that is not empty, which loses nothing newer"
    )
    options.add_config_options(parser, brand_help=argparse.SUPPRESS)
    options.add_store_options(parser)


def run(args: argparse.Namespace) -> None:
    from goodword.cli.output import with_progress
    from goodword.pipeline.merge import merge
    from goodword.store.backups import read_backup
    from goodword.store.contents import described, is_empty
    from goodword.store.leases import open_alone

    config = options.config_from(args)
    if args.file.is_fifo():
        raise GoodwordError(f"{args.file} is a pipe, and a backup is read twice: name the file itself")
    # Read through first, so that a damaged backup changes nothing.
    total = sum(1 for _ in read_backup(args.file))
    with open_alone(config, "restore") as store:
        if not args.merge and not is_empty(store):
            raise GoodwordError(
                f"{config.elasticsearch.url or config.data} already holds data, and was left as it is: "
                "restore to another store, or pass --merge, which also finishes a restore that was cut short"
            )
        records = with_progress(read_backup(args.file), total)
        counts = merge(records, store)
    log.info("Restored %s", described(counts))
