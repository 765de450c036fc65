"""Labelled posts from a file: a table of labels or stars, the wall's corrections, or CoNLL."""

import logging
from collections import Counter
from pathlib import Path

from goodword.domain.errors import GoodwordError
from goodword.sources.files.reader import ReadOptions
from goodword.training.example import Example
from goodword.training.labels.conll import is_conll, read_conll
from goodword.training.labels.rows import read_rows
from goodword.training.labels.values import LabelOptions
from goodword.watchlist.watchlist import Watchlist

log = logging.getLogger(__name__)


def read_labels(
    path: Path, read_options: ReadOptions, options: LabelOptions, watchlist: Watchlist
) -> list[Example]:
    """Read a file's training examples, and log how many rows were left out and why."""
    left_out = Counter[str]()
    if is_conll(path, read_options.encoding):
        examples = list(read_conll(path, read_options.encoding, options))
    else:
        examples = read_rows(path, read_options, options, watchlist, left_out)
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in left_out.items())
    omitted = f", {left_out.total():,} left out ({reasons})" if left_out else ""
    if not examples:
        raise GoodwordError(f"{path.name} holds no labelled posts{omitted}")
    log.info("%s", f"{len(examples):,} labelled posts{omitted}")
    return examples
