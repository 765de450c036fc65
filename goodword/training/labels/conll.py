"""Reading CoNLL: a word a line with its tags, and a blank line after each post."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from goodword.domain.errors import GoodwordError
from goodword.nlp.cleaning import Span
from goodword.nlp.heads import ENTITY_TYPES
from goodword.nlp.word_tags import OUTSIDE, ROLE, TypedSpan, links_between, spans_from_tags
from goodword.sources.files.text import read_pieces
from goodword.sources.files.workbooks import is_workbook
from goodword.sources.parsing import MAX_TEXT_CHARACTERS
from goodword.training.example import Allowed, Example, Tagging
from goodword.training.labels.values import SKIP, LabelOptions, plain_value

log = logging.getLogger(__name__)

_SUFFIXES = {".conll", ".iob", ".iob2", ".bio"}
_LINES_SAMPLED = 100
OUR_TYPES: dict[str, Allowed] = {
    "corporation": ("organization",),
    "group": ("organization",),
    "ORG": ("organization",),
    "product": ("product",),
    "person": ("person",),
    "PER": ("person",),
    "location": ("location",),
    "LOC": ("location",),
    "creative-work": ("other",),
    "MISC": ("other", "product"),
}
_USUAL_TYPES = (
    {kind: kind for kind in ENTITY_TYPES}
    | {theirs.casefold(): ours[0] for theirs, ours in OUR_TYPES.items()}
    | dict.fromkeys(("brand", "company", "organisation"), "organization")
    | dict.fromkeys(("gpe", "fac", "facility"), "location")
)
_TAG = re.compile(r"O|[BIESLU]-\S+")
# Some sets split the sign from its handle or hashtag.
_SIGNS = ("@", "#")


class _Row(NamedTuple):
    line: int
    # Empty at the end of a post.
    cells: list[str]


def _cells(line: str) -> list[str]:
    """Split a line into its word and tags. Before a tab, a word may hold spaces."""
    word, tab, rest = line.strip().partition("\t")
    return [word.strip(), *rest.split()] if tab else word.split()


def _rows(lines: Iterable[str]) -> Iterator[_Row]:
    """Split each line that is not a comment into cells."""
    for number, line in enumerate(lines, 1):
        cells = _cells(line.lstrip("\ufeff"))
        if cells[:1] == ["-DOCSTART-"]:
            yield _Row(number, [])
        elif not (cells and cells[0].startswith("#") and not _TAG.fullmatch(cells[-1])):
            yield _Row(number, cells)


def _unnumbered(rows: list[_Row]) -> list[_Row]:
    """Drop the column that numbers a post's words, which some files have."""
    is_numbered = all(len(row.cells) > 2 and row.cells[0] == str(n) for n, row in enumerate(rows, 1))
    return [row._replace(cells=row.cells[1:]) for row in rows] if is_numbered else rows


def _joined(rows: list[_Row]) -> tuple[str, list[Span]]:
    text, words = "", list[Span]()
    for _, (word, *_) in rows:
        if text and text[-2:].lstrip() not in _SIGNS:
            text += " "
        words.append((len(text), len(text) + len(word)))
        text += word
    return text, words


def _marked(name: str, rows: list[_Row], words: list[Span], column: int) -> list[TypedSpan]:
    for number, cells in rows:
        if len(cells) <= -column or not _TAG.fullmatch(cells[column]):
            raise GoodwordError(
                f"{name}, line {number}: {' '.join(cells)[:60]!r} is not a word and its tags, "
                "such as O or B-product"
            )
    marked: list[TypedSpan] = []
    for each in spans_from_tags(words, [row.cells[column] for row in rows]):
        # A sign and its name are one entity, even where each is tagged as a beginning.
        is_glued = marked and marked[-1].end == each.start
        marked.append(each._replace(start=marked.pop().start) if is_glued else each)
    return marked


def parse_conll(lines: Iterable[str], name: str, our_types: Callable[[str], Allowed]) -> Iterator[Example]:
    """Parse each post. Entities are in the last column, or the one before it if the last tags relations.

    `our_types` maps each of the file's types of entity to ours, or to none to skip it.

    Raises:
        GoodwordError: at the first malformed line, which it names.
    """
    # A line with only a tag is for a word that is itself a space.
    rows = [row for row in _rows(lines) if row.cells != [OUTSIDE]]
    has_relations = any(ROLE.fullmatch(row.cells[-1][2:]) for row in rows if row.cells)
    for has_words, group in groupby(rows, lambda row: bool(row.cells)):
        if not has_words:
            continue
        post = _unnumbered(list(group))
        text, words = _joined(post)
        entities = _marked(name, post, words, -1 - has_relations)
        ends = _marked(name, post, words, -1) if has_relations else []
        if stray := next((end.kind for end in ends if not ROLE.fullmatch(end.kind)), None):
            raise GoodwordError(
                f"{name}, from line {post[0].line}: the relation tag {stray} "
                "should end in -subject or -object"
            )
        if len(text) > MAX_TEXT_CHARACTERS:
            raise GoodwordError(
                f"{name}, line {post[0].line}: the post is longer than {MAX_TEXT_CHARACTERS:,} "
                "characters. Is there a blank line after each?"
            )
        spans = {(start, end): ours for start, end, kind in entities if (ours := our_types(kind))}
        yield Example(text, entities=Tagging(spans), links=tuple(links_between(ends)))


def is_conll(path: Path, encoding: str | None) -> bool:
    if is_workbook(path):
        return False
    if not _SUFFIXES.isdisjoint(map(str.lower, path.suffixes)):
        return True
    ends = [row.cells[-1] for row in _rows(islice(read_pieces(path, encoding), _LINES_SAMPLED)) if row.cells]
    return 2 * sum(bool(_TAG.fullmatch(end)) for end in ends) > len(ends)


def read_conll(path: Path, encoding: str | None, options: LabelOptions) -> Iterator[Example]:
    types, unknown = _USUAL_TYPES | dict(options.meanings), set[str]()

    def our_types(kind: str) -> Allowed:
        if plain_value(kind) not in types:
            unknown.add(kind)
        ours = types.get(plain_value(kind), "other")
        return () if ours == SKIP else (ours,)

    yield from parse_conll(read_pieces(path, encoding), path.name, our_types)
    if unknown:
        log.warning(
            "These types of entity are read as other: %s. Say what one means, as in --label %s=product",
            ", ".join(sorted(unknown))[:300],
            min(unknown),
        )
