"""`goodword analyze`"""

import argparse
import logging

from goodword.cli import options
from goodword.domain.errors import GoodwordError

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file of posts, or - for standard input")
    options.add_config_options(parser)
    options.add_model_options(parser)
    options.add_post_file_options(parser)


def run(args: argparse.Namespace) -> None:
    from goodword.cli.output import progress_bar, write_json_lines
    from goodword.domain.batching import batched
    from goodword.nlp.loading import open_model
    from goodword.pipeline.lines import analysis_lines
    from goodword.sources.batch import MAX_POSTS_IN_A_BATCH
    from goodword.sources.files.reader import STANDARD_INPUT, read_file, rereadable
    from goodword.sources.files.spool import open_spool
    from goodword.watchlist.watchlist import Watchlist

    config, reading = options.config_from(args), options.read_options_from(args, read_times=False)
    watchlist = Watchlist(config.brands, any_declared=True)
    # All posts are set down first, because a reply's parent may come after it.
    with open_spool() as spool:
        with rereadable(args.file) as path:
            spool.add(STANDARD_INPUT if args.file == "-" else args.file, read_file(path, reading))
        if not spool.posts:
            raise GoodwordError(f"{args.file} holds no posts, only deletions")
        model, rejected = open_model(config), 0
        for letter in spool.dead_letters():
            log.warning("%s, line %d: %s", letter.source, letter.position, letter.reason)
            rejected += 1
        with progress_bar(spool.posts) as progress:
            for posts in batched(spool.in_input_order(), MAX_POSTS_IN_A_BATCH):
                write_json_lines(analysis_lines(posts, spool.at, watchlist, model))
                progress.update(len(posts))
    skipped = spool.rows - spool.posts - rejected
    not_posts = f"{skipped:,} skipped (not a post), " if skipped else ""
    log.info("%s", f"{spool.rows:,} read: {spool.posts:,} analysed, {not_posts}{rejected:,} rejected")
