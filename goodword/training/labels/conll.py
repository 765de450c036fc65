"""A user's CoNLL file as labelled posts, with its types of entity as ours."""

import logging
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from goodword.domain.errors import GoodwordError
from goodword.nlp.heads import ENTITY_TYPES
from goodword.nlp.model import Request
from goodword.sources.files.text import read_pieces
from goodword.sources.files.workbooks import is_workbook
from goodword.sources.parsing import MAX_TEXT_CHARACTERS
from goodword.training.conll import mostly_tagged, parse_conll
from goodword.training.datasets.entities import OUR_TYPES
from goodword.training.labelled import Example
from goodword.training.labels.values import SKIP, LabelOptions, plain_value

log = logging.getLogger(__name__)

_SUFFIXES = {".conll", ".iob", ".iob2", ".bio"}
_LINES_SAMPLED = 100
_USUAL_TYPES = (
    {kind: kind for kind in ENTITY_TYPES}
    | {theirs.casefold(): ours[0] for theirs, ours in OUR_TYPES.items()}
    | dict.fromkeys(("brand", "company", "organisation"), "organization")
    | dict.fromkeys(("gpe", "fac", "facility"), "location")
)


def is_conll(path: Path, encoding: str | None) -> bool:
    if is_workbook(path):
        return False
    is_named_so = not _SUFFIXES.isdisjoint(map(str.lower, path.suffixes))
    return is_named_so or mostly_tagged(islice(read_pieces(path, encoding), _LINES_SAMPLED))


def read_conll(path: Path, encoding: str | None, options: LabelOptions) -> Iterator[Example]:
    types, unknown = _USUAL_TYPES | dict(options.meanings), set[str]()
    for line, text, marked, links in parse_conll(read_pieces(path, encoding), path.name):
        if len(text) > MAX_TEXT_CHARACTERS:
            raise GoodwordError(
                f"{path.name}, line {line}: the post is longer than {MAX_TEXT_CHARACTERS:,} "
                "characters. Is there a blank line after each?"
            )
        unknown |= {each.kind for each in marked if plain_value(each.kind) not in types}
        entities = (each._replace(kind=types.get(plain_value(each.kind), "other")) for each in marked)
        yield Example(
            Request(text), entities=tuple(each for each in entities if each.kind != SKIP), links=tuple(links)
        )
    if unknown:
        log.warning(
            "These types of entity are read as other: %s. Say what one means, as in --label %s=product",
            ", ".join(sorted(unknown))[:300],
            min(unknown),
        )
