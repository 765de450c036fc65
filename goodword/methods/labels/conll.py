"""CoNLL files: a word a line with its tags, and a blank line after each post."""

import logging
import re
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

from goodword.analysis.cleaning import Span
from goodword.analysis.heads import ENTITY_TYPES
from goodword.analysis.model import Request
from goodword.errors import GoodwordError
from goodword.methods.examples import Example
from goodword.methods.labels.values import SKIP, LabelOptions, plain_value
from goodword.methods.tags import OUTSIDE, ROLE, links_between, marked_by
from goodword.sources.fields import MAX_TEXT_CHARACTERS
from goodword.sources.text import read_pieces
from goodword.sources.workbooks import is_workbook
from goodword.training.datasets.entities import OUR_TYPES

log = logging.getLogger(__name__)

_TAG = re.compile(r"O|[BIESLU]-\S+")
_SUFFIXES = {".conll", ".iob", ".iob2", ".bio"}
_LINES_SAMPLED = 100
_USUAL_TYPES = (
    {kind: kind for kind in ENTITY_TYPES}
    | {theirs.casefold(): ours[0] for theirs, ours in OUR_TYPES.items()}
    | dict.fromkeys(("brand", "company", "organisation"), "organization")
    | dict.fromkeys(("gpe", "fac", "facility"), "location")
)

Line = tuple[int, list[str]]


def _lines(path: Path, encoding: str | None) -> Iterator[Line]:
    """Without comments. No cells are the end of a post."""
    for number, line in enumerate(read_pieces(path, encoding), 1):
        cells = line.lstrip("\ufeff").split()
        if cells[:1] == ["-DOCSTART-"]:
            yield number, []
        elif not (cells and cells[0].startswith("#") and not _TAG.fullmatch(cells[-1])):
            yield number, cells


def is_conll(path: Path, encoding: str | None) -> bool:
    if is_workbook(path):
        return False
    ends = [cells[-1] for _, cells in islice(_lines(path, encoding), _LINES_SAMPLED) if cells]
    is_tagged = 2 * sum(bool(_TAG.fullmatch(end)) for end in ends) > len(ends)
    return is_tagged or not _SUFFIXES.isdisjoint(suffix.lower() for suffix in path.suffixes)


def _joined(lines: list[Line]) -> tuple[str, list[Span]]:
    text, words = "", list[Span]()
    for _, (word, *_) in lines:
        # Some sets split the sign from its handle or hashtag.
        if text and text[words[-1][0] :] not in ("@", "#"):
            text += " "
        words.append((len(text), len(text) + len(word)))
        text += word
    return text, words


def _column(name: str, lines: list[Line], place: int) -> list[str]:
    for number, cells in lines:
        if len(cells) <= -place or not _TAG.fullmatch(cells[place]):
            raise GoodwordError(
                f"{name}, line {number}: {' '.join(cells)[:60]!r} is not a word and its tags, "
                "such as O or B-product"
            )
    return [cells[place] for _, cells in lines]


def read_conll(path: Path, encoding: str | None, options: LabelOptions) -> Iterator[Example]:
    """The last column tags entities. If it tags the ends of relations, the one before it does."""
    # A line with only a tag is for a word that is itself a space.
    lines = [line for line in _lines(path, encoding) if line[1] != [OUTSIDE]]
    has_relations = any(ROLE.fullmatch(cells[-1][2:]) for _, cells in lines if cells)
    types, unknown = _USUAL_TYPES | dict(options.meanings), set[str]()
    for post in (list(group) for has_words, group in groupby(lines, lambda line: bool(line[1])) if has_words):
        text, words = _joined(post)
        if len(text) > MAX_TEXT_CHARACTERS:
            raise GoodwordError(
                f"{path.name}, line {post[0][0]}: the post is longer than {MAX_TEXT_CHARACTERS:,} "
                "characters. Is there a blank line after each?"
            )
        marked = marked_by(words, _column(path.name, post, -1 - has_relations))
        ends = marked_by(words, _column(path.name, post, -1)) if has_relations else []
        if stray := next((end.kind for end in ends if not ROLE.fullmatch(end.kind)), None):
            raise GoodwordError(
                f"{path.name}, from line {post[0][0]}: the relation tag {stray} "
                "should end in -subject or -object"
            )
        unknown |= {each.kind for each in marked if plain_value(each.kind) not in types}
        entities = (each._replace(kind=types.get(plain_value(each.kind), "other")) for each in marked)
        yield Example(
            Request(text),
            entities=tuple(each for each in entities if each.kind != SKIP),
            links=tuple(links_between(ends)),
        )
    if unknown:
        log.warning(
            "These types of entity are read as other: %s. Say what one means, as in --label %s=product",
            ", ".join(sorted(unknown))[:300],
            min(unknown),
        )
