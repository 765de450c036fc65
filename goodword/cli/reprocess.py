"""`goodword reprocess`"""

import argparse
import logging
from collections import Counter

from goodword.cli import options, selecting
from goodword.domain.errors import GoodwordError

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    selecting.add_arguments(
        parser, brand_help="only this brand, with any terms to add to its settings (repeatable)"
    )
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    from goodword.cli.output import progress_bar
    from goodword.config.brands import parse_brand_option
    from goodword.nlp.loading import open_model
    from goodword.pipeline.reprocess import Effect, reprocess
    from goodword.store import open_store
    from goodword.store.brands import with_brand_ids

    config, effects, checked = options.config_from(args), Counter[Effect](), 0
    with open_store(config, create=False) as store:
        period = selecting.selection_from(args, store, by_brand=False).period
        config = with_brand_ids(store, config)
        brands = {config.brand(name).id or name for name, _ in map(parse_brand_option, args.brand)}
        with progress_bar(store.count(period)) as progress:
            for size, own in reprocess(store, open_model(config), config, brands or None, period):
                effects += own
                progress.update(size)
                checked += size
    if not checked and not config.brands:
        raise GoodwordError("no brand is watched: pass --brand NAME, or list brands in the settings")
    changes = ", ".join(f"{effects[each]:,} {each}" for each in ("added", "reread", "excluded", "restored"))
    log.info("Mentions: %s", changes)
