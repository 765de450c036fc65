"""`goodword train`"""

import argparse
import logging
import os
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path

from goodword.cli import labelled, options
from goodword.domain.errors import missing_extra
from goodword.nlp.methods.registry import METHODS

log = logging.getLogger(__name__)


def _number(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(value: str) -> float:
        if not least <= kind(value) <= most:
            raise argparse.ArgumentTypeError(f"{value} is not from {least} to {most}")
        return kind(value)

    return number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    labelled.add_arguments(parser)
    options.add_store_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="the model folder to write")
    parser.add_argument(
        "--method", choices=METHODS, default="default", help="default adapts the shipped model"
    )
    variants = "; ".join(", ".join(method.variants) for method in METHODS.values() if method.variants)
    parser.add_argument("--variant", metavar="NAME", help=f"a baseline or ablation of the method: {variants}")
    parser.add_argument(
        "--encoder", metavar="FOLDER_OR_HUB_ID", help="a Hugging Face encoder in place of BERT or XLNet"
    )
    parser.add_argument(
        "--rebalance", action="store_true", help="even out positive and negative posts by rewording some"
    )
    parser.add_argument(
        "--held-out",
        type=_number(float, 0, 0.9),
        default=0.1,
        metavar="SHARE",
        help="of the posts, kept for the comparison with the current model (default: 0.1)",
    )
    parser.add_argument("--epochs", type=_number(int, 1, 1000), metavar="N", help="default: the method's own")
    parser.add_argument("--learning-rate", type=_number(float, 1e-9, 1), metavar="RATE", help="likewise")
    parser.add_argument("--seed", type=_number(int, 0, 2**31), default=0, metavar="N", help="default: 0")


def run(args: argparse.Namespace) -> None:
    from goodword.cli.output import write_json_lines
    from goodword.nlp.loading import open_model
    from goodword.training.labels.uncorrected import uncorrected_posts
    from goodword.training.out_folder import check_out_folder
    from goodword.watchlist.watchlist import Watchlist

    # Before torch loads. Its threads would spin as they wait, and crawl beside a running monitor.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    config, out = options.config_from(args), args.out.expanduser()
    check_out_folder(out, config.model)
    examples = labelled.examples_from(args, config)
    examples += uncorrected_posts(examples, config, Watchlist(config.brands, any_declared=True))
    with missing_extra("train"):
        from goodword.training.fine_tuning import train
        from goodword.training.methods.job import Recipe

        recipe = Recipe(**{field.name: getattr(args, field.name) for field in fields(Recipe)})
        try:
            report = train(recipe, examples, out, open_model(config))
        except KeyboardInterrupt:
            log.info("Interrupted. The same command goes on from the last checkpoint.")
            raise
    write_json_lines([report])
    log.info("Wrote %s, which --model serves", out)
