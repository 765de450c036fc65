"""The fields by which mentions are filtered, grouped and read as columns. Both stores index these alone.

A new field takes a line in FIELDS, and a migration, which indexes the stored mentions again.
"""

import hashlib
import re
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import msgspec

from goodword.domain.identities import Person, account, digest
from goodword.domain.mentions import AGREEMENTS, SIGNS, Mention
from goodword.domain.records import Json
from goodword.domain.times import DAY_MS, HOUR_MS
from goodword.nlp.cleaning import unescape_in_place, words
from goodword.nlp.folding import fold
from goodword.nlp.own_opinions import complains, recommendation
from goodword.nlp.senses import senses
from goodword.nlp.subjects import aligned, judgements, named, verdicts
from goodword.store.filters import Value

# Scripts that are written with no spaces are found character by character.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]{{1,40}}|[{_UNSPACED}\u2600-\u27bf\U0001f300-\U0001faff]")
_MAX_FOLLOWERS = 2**53
# Lucene takes no value of over 32,766 bytes.
_MAX_CHARACTERS, _MAX_PART_CHARACTERS = 8000, 100
# Every mention has this term, which the text index needs to negate another.
ANY_TERM = "_"


class Field(NamedTuple):
    """`of` gives a mention's value, a list of values, or None."""

    of: Callable[[Mention], Any]
    # Its type as a column. Without one it can be filtered by, and no more.
    column: Literal["integer", "text", "texts"] | None = None
    # Whether the text index has it, which makes a filter on a rare value quick.
    searched: bool = False
    # The lengths of time, longest first, by which SQLite keeps its counts ready.
    summed_ms: tuple[int, ...] = ()


def word_terms(text: str) -> list[str]:
    """A text's distinct words and emoji, in one spelling for every case and accent."""
    return list(dict.fromkeys(_WORD.findall(fold(unescape_in_place(text) if "&" in text else text))))


def person_code(person: Person, is_named: bool = True) -> int:
    """A number that stands for a person. It is negative for the unknown author of one post."""
    return int(digest(*person)[:15], 16) * (1 if is_named else -1)


def _joined(*parts: object) -> str:
    return "\t".join(str(part)[:_MAX_PART_CHARACTERS] for part in parts)


def _wordings(mention: Mention) -> str:
    whole = [_joined(*each) for each in senses(mention) if len(each[0]) <= _MAX_PART_CHARACTERS]
    return "\n".join(whole[: _MAX_CHARACTERS // (2 * _MAX_PART_CHARACTERS + 2)])


def _verdicts(mention: Mention, wanted: str) -> list[str]:
    return [_joined(*rest) for kind, *rest in verdicts(mention) if kind == wanted]


def _spellings(mention: Mention) -> list[str]:
    spellings = {aligned(name): (type_, name) for type_, name in named(mention)}
    sign = SIGNS[mention.label or "neutral"]
    return [_joined(entity, sign, type_, name) for entity, (type_, name) in spellings.items()]


def _queue(mention: Mention) -> str | None:
    if not complains(mention):
        return None
    return "handled" if mention.handled else None if mention.replied else "waiting"


def _searched(of: Callable[[Mention], Any]) -> Field:
    return Field(of, searched=True)


FIELDS = {
    "brand": Field(lambda m: m.brand, "text", searched=True),
    "time_ms": Field(lambda m: m.time_ms, "integer"),
    "key": Field(lambda m: m.key, "text"),
    "label": Field(lambda m: m.label or "unscored", "text", True, (DAY_MS, HOUR_MS)),
    "person": Field(lambda m: person_code(m.post.person, bool(m.post.author)), "integer", searched=True),
    "sign": Field(lambda m: m.label and SIGNS[m.label], "integer"),
    # In parts of 10,000.
    "sentiment": Field(lambda m: m.toward and round(10_000 * m.toward.score), "integer"),
    "recommending": Field(lambda m: round(10_000 * recommendation(m)), "integer"),
    "agreement": Field(lambda m: m.stance and AGREEMENTS[m.stance], "integer"),
    # The same for copies of a post.
    "text_code": Field(lambda m: zlib.crc32(" ".join(words(m.post.text)).encode()), "integer"),
    # Its sum changes whenever the mentions do, and is small enough for a store to add up exactly.
    "checksum": Field(lambda m: zlib.crc32(msgspec.json.encode(m)) >> 4, "integer"),
    # Here and below, a value of several parts has tabs between them.
    "wordings": Field(_wordings, "text"),
    "category_verdict": Field(lambda m: _verdicts(m, "category"), "texts", summed_ms=(DAY_MS,)),
    "term_verdict": Field(lambda m: _verdicts(m, "term"), "texts", summed_ms=(DAY_MS,)),
    "entity_spelling": Field(_spellings, "texts", summed_ms=(DAY_MS,)),
    "source": Field(lambda m: m.post.source, "text", True, (DAY_MS,)),
    "emotion": Field(lambda m: m.emotion, "text", True, (DAY_MS,)),
    "queue": Field(_queue, "text", searched=True),
    "followers": Field(lambda m: m.post.followers and min(m.post.followers, _MAX_FOLLOWERS), "integer"),
    "reach": Field(lambda m: max(0, min(m.post.followers or 0, _MAX_FOLLOWERS)), "integer"),
    "post_id": Field(lambda m: m.post.id, "text"),
    "author": Field(lambda m: m.post.author, "text"),
    "author_name": Field(lambda m: m.post.author_name, "text"),
    "word": _searched(lambda m: word_terms(m.post.text)),
    "stance": _searched(lambda m: m.stance),
    # Each brand clusters its senses in its own way.
    "sense": _searched(lambda m: [f"{sense} {m.brand}" for sense, _ in senses(m)]),
    "aspect": _searched(lambda m: [f"{kind} {identity}" for kind, identity, _, _ in judgements(m)]),
    "entity": _searched(lambda m: [aligned(name) for _, name in named(m)]),
    "account": _searched(lambda m: m.post.person.account),
    "display_name": _searched(lambda m: m.post.author_name and account(m.post.author_name)),
    "reposted_account": _searched(lambda m: m.post.reposted_account),
    "post": _searched(lambda m: m.post.key),
    "original_address": _searched(lambda m: m.post.original_address),
    "complaint_address": _searched(lambda m: m.post.address if complains(m) else None),
    "correction": _searched(lambda m: m.correction),
    "excluded": _searched(lambda m: m.excluded or None),
}
COLUMNS = {name: field for name, field in FIELDS.items() if field.column}


@lru_cache(maxsize=20_000, typed=True)
def tag(field: str, value: Value) -> str:
    """The term under which the text index has a field's value. No word can equal that of another field."""
    if field == "word" and _WORD.fullmatch(word := str(value)):
        return word
    return "_" + hashlib.blake2b(f"{field} {value}".encode(), digest_size=7).hexdigest()


def storable(value: Any) -> Any:
    """A column's value, cut to what Lucene takes, and with no NUL, at which SQLite's JSON would end it."""
    if isinstance(value, list):
        return list(map(storable, value))
    return value[:_MAX_CHARACTERS].replace("\0", "\ufffd") if isinstance(value, str) else value


def _terms(values: Json) -> Iterator[str]:
    for name, value in values.items():
        if name == "word":
            yield from value
        elif FIELDS[name].searched and value is not None:
            yield from (tag(name, storable(each)) for each in (value if isinstance(value, list) else [value]))


def indexed(mention: Mention) -> tuple[Json, str]:
    """A mention's columns, and its terms for the text index."""
    values = {name: field.of(mention) for name, field in FIELDS.items()}
    values |= {name: storable(values[name]) for name in COLUMNS}
    return {name: values[name] for name in COLUMNS}, " ".join((ANY_TERM, *_terms(values)))
