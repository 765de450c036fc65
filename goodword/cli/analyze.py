"""`goodword analyze`"""

import argparse
import logging
from contextlib import closing

from goodword.cli import options

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a CSV or JSON Lines file, or - for standard input")
    options.add_config_options(parser)
    options.add_model_options(parser)
    options.add_post_file_options(parser)


def run(args: argparse.Namespace) -> None:
    from goodword.analysis.lines import analysis_lines
    from goodword.analysis.model import open_model
    from goodword.analysis.watchlist import Watchlist
    from goodword.cli.output import progress_bar, write_json_lines
    from goodword.sources.feed import existing_file
    from goodword.sources.files import STANDARD_INPUT, read_file, read_standard_input
    from goodword.sources.replay import batched
    from goodword.sources.spool import Spool

    config, reading = options.config_from(args), options.read_options_from(args, read_times=False)
    watchlist = Watchlist(config.brands, any_declared=True)
    # All posts are set down first, because a reply's parent may come after it.
    with closing(Spool()) as spool:
        if args.file == "-":
            spool.add(STANDARD_INPUT, read_standard_input(reading))
        else:
            spool.add(args.file, read_file(existing_file(args.file), reading))
        model, rejected = open_model(config), 0
        for letter in spool.dead_letters():
            log.warning("%s, line %d: %s", letter.source, letter.position, letter.reason)
            rejected += 1
        with progress_bar(spool.rows - rejected) as progress:
            for posts in batched(spool.in_input_order()):
                write_json_lines(analysis_lines(posts, spool.at, watchlist, model))
                progress.update(len(posts))
    log.info(
        "%s read: %s analysed, %s rejected",
        *(f"{n:,}" for n in (spool.rows, spool.rows - rejected, rejected)),
    )
