"""What stands out in some mentions against the usual ones. Pure."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from goodword.domain.mentions import Mention
from goodword.nlp.cleaning import FUNCTION_WORDS, clauses, words

_MAX_SHOWN = 5
_LONGEST_PHRASE_WORDS = 3
_CHARACTERS_READ = 600
# Fewer is no theme, and would quote a single person.
_MIN_AUTHORS = 3
_MIN_LIFT = 2
_MIN_SURPRISE = 3.0


class Standouts(NamedTuple):
    phrases: tuple[str, ...]
    aspects: tuple[str, ...]


def phrases_in(mention: Mention) -> set[str]:
    brand_words = set(words(mention.brand))
    phrases = set()
    for clause in clauses(mention.post.text[:_CHARACTERS_READ].replace("’", "'")):
        edges = [
            place
            for place, word in enumerate(clause)
            if len(word) > 1 and word not in FUNCTION_WORDS and word not in brand_words
        ]
        for index, first in enumerate(edges):
            for last in edges[index : index + _LONGEST_PHRASE_WORDS]:
                if last - first < _LONGEST_PHRASE_WORDS:
                    phrases.add(" ".join(clause[first : last + 1]))
    return phrases


def _authors_using(
    mentions: Iterable[Mention], terms_in: Callable[[Mention], Iterable[str]]
) -> tuple[Counter[str], int]:
    terms_by_person: dict[str, set[str]] = defaultdict(set)
    for mention in mentions:
        terms_by_person[mention.post.person].update(terms_in(mention))
    return Counter(term for terms in terms_by_person.values() for term in terms), len(terms_by_person)


def _surprising(
    recent: Sequence[Mention], usual: Sequence[Mention], terms_in: Callable[[Mention], Iterable[str]]
) -> tuple[str, ...]:
    (counts, authors), (usual_counts, usual_authors) = (
        _authors_using(some, terms_in) for some in (recent, usual)
    )
    surprises = {}
    for term, count in counts.items():
        expected = authors * (usual_counts[term] + 0.5) / (usual_authors + 10)
        if count >= max(_MIN_AUTHORS, _MIN_LIFT * expected):
            # The Poisson log-likelihood ratio, with a bonus for the context that a longer phrase gives.
            surprise = count * math.log(count / expected) - (count - expected)
            if surprise >= _MIN_SURPRISE:
                surprises[term] = surprise * (1 + 0.4 * min(term.count(" "), 1))

    chosen: list[str] = []
    used: set[str] = set()
    for term in sorted(surprises, key=lambda term: (-surprises[term], -len(term), term)):
        content = set(term.split()) - FUNCTION_WORDS
        if used.isdisjoint(content):
            chosen.append(term)
            used |= content
    return tuple(chosen[:_MAX_SHOWN])


def standout(recent: Sequence[Mention], usual: Sequence[Mention]) -> Standouts:
    """The phrases and aspects that far more authors use in `recent` than in `usual`, strongest first."""
    return Standouts(_surprising(recent, usual, phrases_in), _surprising(recent, usual, lambda m: m.aspects))
