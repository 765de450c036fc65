"""`goodword init`"""

import argparse
import logging

from goodword.cli import options
from goodword.domain.errors import GoodwordError

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_config_options(parser)


def run(args: argparse.Namespace) -> None:
    from goodword.config import DEFAULT_FILE, add_brands, checked_config, named_file
    from goodword.config.starter import starter

    path = named_file(args.config) or DEFAULT_FILE
    text = starter(checked_config(add_brands({}, args.brand)).brands)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise GoodwordError(f"{path} exists, and was left as it is: pass --config FILE for another") from None
    log.info(
        "Wrote %s. %s your brands there, then run: goodword watch bluesky%s",
        path,
        "Check" if args.brand else "Put",
        f" --config {path}" if args.config else "",
    )
