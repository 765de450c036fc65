"""The options of `train` and `evaluate` that say how a file of labelled posts is read."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from goodword.cli import options
from goodword.domain.errors import GoodwordError

if TYPE_CHECKING:
    from goodword.config import Config
    from goodword.training.example import Example


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="posts with labels or stars, a CoNLL file, or - for standard input"
    )
    options.add_config_options(parser)
    options.add_model_options(parser)
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=NAME",
        help="the column that holds text, label, stars, brand, aspect or premise (repeatable)",
    )
    parser.add_argument(
        "--label",
        action="append",
        default=[],
        metavar="VALUE=LABEL",
        help="what one of the file's labels means, as in 0=negative or mixed=skip (repeatable)",
    )
    options.add_encoding_option(parser)


def examples_from(args: argparse.Namespace, config: Config) -> list[Example]:
    from goodword.sources.files.fields import USUAL_COLUMNS
    from goodword.sources.files.reader import ReadOptions, rereadable
    from goodword.training.labels import read_labels
    from goodword.training.labels.rows import LABEL_COLUMNS
    from goodword.training.labels.values import MEANINGS, LabelOptions, plain_value
    from goodword.watchlist.watchlist import Watchlist

    columns = options.column_headings(args.column, [*LABEL_COLUMNS, *USUAL_COLUMNS])
    pairs = (option.rpartition("=") for option in args.label)
    meanings = {plain_value(value): plain_value(label) for value, _, label in pairs}
    if not all(meanings) or not set(meanings.values()) <= set(MEANINGS):
        raise GoodwordError(f"--label takes VALUE=LABEL, where LABEL is one of {', '.join(MEANINGS)}")
    labels = LabelOptions(
        {field: columns.pop(field) for field in LABEL_COLUMNS if field in columns}, meanings
    )
    reading = ReadOptions(columns, args.encoding, read_times=False)
    with rereadable(args.file) as path:
        return read_labels(path, reading, labels, Watchlist(config.brands, any_declared=True))
