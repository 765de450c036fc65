"""Words to concepts, so that inflections and synonyms compare equal."""

import unicodedata
from functools import lru_cache
from pathlib import Path

import snowballstemmer

from goodword.nlp.cleaning import FUNCTION_WORDS, words

NOT = "not"
VAGUE = frozenset(("good", "bad", NOT))
_NEGATORS = {"no", "not", "never", "zero", "without", "cannot", "cant", "dont", "doesnt", "didnt", "wont"}
_INTENSIFIERS = {"absolutely", "extremely", "incredibly", "most", "much", "quite", "super", "totally", "way"}


@lru_cache(maxsize=10_000)
def _stem(word: str) -> str:
    # A stemmer has state, so threads can't share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def _stems(text: str) -> tuple[str, ...]:
    return tuple(map(_stem, words(text)))


def _read_synonyms() -> tuple[dict[tuple[str, ...], str], dict[str, str]]:
    concept_of, opposites = dict[tuple[str, ...], str](), dict[str, str]()
    for line in Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8").splitlines()[1:]:
        groups = [list(map(_stems, group.split(","))) for group in line.split("/")]
        names = [group[0][0] for group in groups]
        concept_of |= {member: group[0][0] for group in groups for member in group}
        if len(names) == 2:
            opposites |= dict(zip(names, reversed(names), strict=True))
    return concept_of, opposites


_CONCEPT_OF, OPPOSITES = _read_synonyms()


def concepts(text: str) -> list[str]:
    """What the text's content words stand for, in order. Every negation is NOT."""
    spoken = words(unicodedata.normalize("NFC", text).replace("’", "'"))
    stems, found, place = tuple(map(_stem, spoken)), [], 0
    while place < len(spoken):
        word, pair = spoken[place], stems[place : place + 2]
        if pair in _CONCEPT_OF:
            found.append(_CONCEPT_OF[pair])
            place += 1
        elif word in _NEGATORS or word.endswith("n't"):
            found.append(NOT)
        elif word not in FUNCTION_WORDS and word not in _INTENSIFIERS:
            found.append(_CONCEPT_OF.get(pair[:1], pair[0]))
        place += 1
    return found
