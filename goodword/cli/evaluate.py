"""`goodword evaluate`"""

import argparse
import logging
from pathlib import Path

from goodword.cli import labelled, options
from goodword.domain.errors import missing_extra

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    labelled.add_arguments(parser)
    parser.add_argument(
        "--plot",
        type=Path,
        metavar="FILE",
        help="draw the confusion matrix and ROC curves: .png, .svg or .pdf",
    )


def run(args: argparse.Namespace) -> None:
    from goodword.cli.output import write_json_lines
    from goodword.nlp.loading import open_model

    config = options.config_from(args)
    examples = labelled.examples_from(args, config)
    with missing_extra("train"):
        from goodword.training.evaluation import evaluate

        evaluation = evaluate(open_model(config), examples)
        write_json_lines([evaluation.figures])
        name, figure = evaluation.headline
        log.info("%s %.1f, accuracy %.1f", name, 100 * figure, 100 * evaluation.figures["accuracy"])
        if args.plot:
            from goodword.training.plots import plot

            plot(evaluation.results, args.plot)
