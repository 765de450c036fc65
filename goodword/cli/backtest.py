"""`goodword backtest`"""

import argparse
import logging
from pathlib import Path

from goodword.cli import options
from goodword.domain.errors import GoodwordError, missing_extra

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a CSV of timestamp,total,negative or of timestamp,value"
    )
    parser.add_argument(
        "--brand", metavar="NAME", help="the brand's name in the alerts (default: the file's)"
    )
    parser.add_argument(
        "--sensitivity",
        type=options.positive_number,
        default=1.0,
        metavar="N",
        help="higher alerts sooner, and is wrong more often (default: 1)",
    )
    parser.add_argument("--plot", type=Path, metavar="PNG", help="also draw the history and its alerts")
    options.add_decoding_options(parser)


def run(args: argparse.Namespace) -> None:
    from goodword.cli.output import write_json_lines
    from goodword.detection.backtest import backtest
    from goodword.detection.detectors import Detectors
    from goodword.sources.files.counts import open_history, with_empty_intervals

    if args.plot:
        with missing_extra("plot"):
            from goodword.detection.plot import plot_backtest
    if not args.file.is_file():
        raise GoodwordError(f"{args.file} is not a file")
    # The other commands take NAME=TERM,... and counts have no use for the terms.
    brand = (args.brand or "").partition("=")[0].strip() or args.file.name.partition(".")[0]
    detectors = Detectors()
    with open_history(args.file, args.encoding, args.date_order, args.timezone) as history:
        incidents = backtest(with_empty_intervals(history), detectors, args.sensitivity)
        if args.plot:
            plot_backtest(list(history), incidents, brand, args.plot)
        rows, has_mood = len(history), any(counts.scored for counts in history)
    write_json_lines(incident.as_line(brand) for incident in incidents)
    log.info("rows: %s, alerts: %s", f"{rows:,}", f"{len(incidents):,}")
    if not detectors.surge.ready:
        log.warning("the history is too short or too quiet to judge volume, which takes a day to learn")
    if detectors.learning and has_mood:
        log.warning(
            "the history is too short or too quiet to judge sentiment, which takes 3 hours and 40 posts"
        )
