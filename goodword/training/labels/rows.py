"""Labelled rows, from any file that posts can be read from."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from goodword.domain.errors import GoodwordError
from goodword.domain.posts import Post
from goodword.domain.sources import DeadLetter
from goodword.nlp.heads import SENTIMENTS, STANCES
from goodword.sources.files.reader import ReadOptions, RowParser, file_rows
from goodword.sources.files.tables import column_name, find_columns
from goodword.sources.parsing import RawRow
from goodword.training.example import Example, aspect_example, sentiment_example
from goodword.training.labels.values import (
    LabelOptions,
    LeftOutError,
    label_from,
    label_from_stars,
    plain_value,
)
from goodword.watchlist.watchlist import Watchlist

log = logging.getLogger(__name__)

# Best first, as `column_name` spells them.
LABEL_COLUMNS = {
    "label": ("label", "goldlabel", "labels", "sentiment", "polarity", "stance"),
    "stars": ("stars", "starrating", "rating", "overall", "overallrating"),
    "premise": ("premise", "sentence1", "brandpost"),
    "aspect": ("aspect", "aspectterm"),
}
_OTHER_TEXT_COLUMNS = ("hypothesis", "sentence2", "sentence", "reply")
_ROWS_SAMPLED = 200


class _Row(NamedTuple):
    line: int
    post: Post
    label: str
    premise: str
    aspect: str
    is_correction: bool


def _headings(options: LabelOptions, headings: tuple[str, ...]) -> dict[str, str]:
    of_sentiments = (name for name in map(column_name, headings) if name.endswith("sentiment"))
    usual = LABEL_COLUMNS | {"label": (*LABEL_COLUMNS["label"], *of_sentiments)}
    # To name one source of labels is to choose it over the other.
    for chosen, other in (("label", "stars"), ("stars", "label")):
        if chosen in options.columns:
            usual[other] = ()
    names = usual | {field: (column_name(heading),) for field, heading in options.columns.items()}
    return {field: headings[place] for field, place in find_columns(headings, names).items()}


def _with_text_column(path: Path, read_options: ReadOptions) -> ReadOptions:
    """Find the text column under the names that sets of pairs and sentences use, if the usual fail."""
    others = () if "text" in read_options.columns else _OTHER_TEXT_COLUMNS
    for attempt in (
        read_options,
        *(replace(read_options, columns={**read_options.columns, "text": n}) for n in others),
    ):
        try:
            sample = list(islice(file_rows(path, attempt), _ROWS_SAMPLED))
        except GoodwordError:
            continue
        posts = map(RowParser(path.name, attempt), (row for row in sample if _has_columns(row)))
        if any(isinstance(post, Post) for post in posts):
            return attempt
    return read_options


def _has_columns(raw_row: RawRow) -> bool:
    return isinstance(raw_row[2], dict) and len(raw_row[2]) > 1


def _label(values: Mapping[str, object], options: LabelOptions) -> str:
    if label := plain_value(values.get("label")):
        return label_from(label, options)
    if stars := plain_value(values.get("stars")):
        return label_from_stars(stars)
    raise LeftOutError("no label")


def _rows(
    path: Path, read_options: ReadOptions, options: LabelOptions, left_out: Counter[str]
) -> Iterator[_Row]:
    parse, headings_in = RowParser(path.name, read_options), lru_cache(256)(partial(_headings, options))
    fields, headings = set[str](), list[str]()
    for raw_row in file_rows(path, read_options):
        (line, _, row), post = raw_row, parse(raw_row)
        if isinstance(post, DeadLetter):
            log.warning("%s, line %d: %s", path.name, line, post.reason)
            left_out["unreadable"] += 1
        elif post is None or not post.text.strip() or not isinstance(row, dict):
            left_out["no text"] += 1
        else:
            values = {field: row[heading] for field, heading in headings_in(tuple(row)).items()}
            fields |= values.keys()
            headings = headings or sorted(row)
            premise, aspect = (str(values.get(field) or "").strip() for field in ("premise", "aspect"))
            try:
                label, is_correction = _label(values, options), bool(row.get("corrected_at"))
                yield _Row(line, post, label, premise, aspect if plain_value(aspect) else "", is_correction)
            except LeftOutError as reason:
                left_out[str(reason)] += 1
            except GoodwordError as error:
                raise GoodwordError(f"{path.name}, line {line}: {error}") from error
    missing = [repr(heading) for field, heading in options.columns.items() if field not in fields]
    if headings and (missing or fields.isdisjoint(("label", "stars"))):
        raise GoodwordError(
            f"{path.name} has no column {missing[0] if missing else 'of labels or stars'}: it has "
            f"{', '.join(headings)[:300]}. Name one with --column label=NAME or --column stars=NAME"
        )


def _example(row: _Row, is_pair: bool, watchlist: Watchlist) -> Example:
    if row.aspect and not is_pair:
        return aspect_example(row.post.text, row.aspect, row.label)
    if is_pair:
        return Example.from_request(
            structs.replace(watchlist.request(row.post), premise=row.premise), row.label
        )
    return replace(sentiment_example(row.post, row.label, watchlist), is_correction=row.is_correction)


def read_rows(
    path: Path, read_options: ReadOptions, options: LabelOptions, watchlist: Watchlist, left_out: Counter[str]
) -> list[Example]:
    rows = list(_rows(path, _with_text_column(path, read_options), options, left_out))
    stance = next((row for row in rows if row.label not in SENTIMENTS), None)
    if stance:
        if other := next((row for row in rows if row.label not in STANCES), None):
            raise GoodwordError(
                f"{path.name} mixes sentiments and stances: line {other.line} is {other.label}, "
                f"and line {stance.line} is {stance.label}"
            )
        if not any(row.premise for row in rows):
            raise GoodwordError(
                f"{path.name} has stances but no premises: name them with --column premise=NAME"
            )
        left_out.update("no premise" for row in rows if not row.premise)
    return [_example(row, bool(stance), watchlist) for row in rows if row.premise or not stance]
