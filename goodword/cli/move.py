"""`goodword move`"""

import argparse
import logging
from pathlib import Path

from goodword.cli import options
from goodword.domain.errors import GoodwordError

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_config_options(parser, brand_help=argparse.SUPPRESS)
    options.add_store_options(parser)


def run(args: argparse.Namespace) -> None:
    from goodword.cli.output import with_progress
    from goodword.pipeline.merge import merge
    from goodword.store.contents import contents, described
    from goodword.store.leases import open_alone
    from goodword.store.sqlite import SqliteStore

    # Here alone, --data does not stand in place of Elasticsearch.
    folder, args.data = args.data, None
    config = options.config_from(args)
    folder = Path(folder or config.data)
    if not config.elasticsearch.url:
        raise GoodwordError("say where to: pass --elasticsearch URL, or set GOODWORD_ELASTICSEARCH")
    with SqliteStore(folder, create=False) as source, open_alone(config, "move") as target:
        counts = merge(with_progress(contents(source)), target)
    log.info(
        "Copied %s. %s still has them all: delete it when you no longer need it", described(counts), folder
    )
