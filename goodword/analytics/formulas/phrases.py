"""Finds the phrases and aspects that are overrepresented in one set of mentions against another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from goodword.detection.evidence import poisson_llr
from goodword.domain.identities import Person
from goodword.domain.mentions import Mention
from goodword.nlp.cleaning import FUNCTION_WORDS, clauses, words

_MAX_SHOWN = 5
_MAX_PHRASE_WORDS = 3
_MAX_CHARACTERS = 600
# Fewer is no theme, and would quote a single person.
_MIN_AUTHORS = 3
_MIN_LIFT = 2
_MIN_LLR = 3.0


class KeyTerms(NamedTuple):
    phrases: tuple[str, ...]
    aspects: tuple[str, ...]


def phrases_in(mention: Mention) -> set[str]:
    """Return the mention's n-grams that neither start nor end with a function word or the brand."""
    brand_words = set(words(mention.brand))
    phrases = set()
    for clause in clauses(mention.post.text[:_MAX_CHARACTERS].replace("’", "'")):
        edges = [
            place
            for place, word in enumerate(clause)
            if len(word) > 1 and word not in FUNCTION_WORDS and word not in brand_words
        ]
        for index, first in enumerate(edges):
            for last in edges[index : index + _MAX_PHRASE_WORDS]:
                if last - first < _MAX_PHRASE_WORDS:
                    phrases.add(" ".join(clause[first : last + 1]))
    return phrases


def _authors_using(
    mentions: Iterable[Mention], terms_in: Callable[[Mention], Iterable[str]]
) -> tuple[Counter[str], int]:
    terms_by_person: dict[Person, set[str]] = defaultdict(set)
    for mention in mentions:
        terms_by_person[mention.post.person].update(terms_in(mention))
    return Counter(term for terms in terms_by_person.values() for term in terms), len(terms_by_person)


def _overrepresented(
    recent: Sequence[Mention], usual: Sequence[Mention], terms_in: Callable[[Mention], Iterable[str]]
) -> tuple[str, ...]:
    counts, authors = _authors_using(recent, terms_in)
    usual_counts, usual_authors = _authors_using(usual, terms_in)
    scores = {}
    for term, count in counts.items():
        expected = authors * (usual_counts[term] + 0.5) / (usual_authors + 10)
        llr = poisson_llr(count, expected)
        if count >= max(_MIN_AUTHORS, _MIN_LIFT * expected) and llr >= _MIN_LLR:
            # A phrase gets a bonus over a single word, for the context that it gives.
            scores[term] = llr * (1.4 if " " in term else 1)

    chosen: list[str] = []
    used: set[str] = set()
    for term in sorted(scores, key=lambda term: (-scores[term], -len(term), term)):
        content = set(term.split()) - FUNCTION_WORDS
        if used.isdisjoint(content):
            chosen.append(term)
            used |= content
    return tuple(chosen[:_MAX_SHOWN])


def key_terms(recent: Sequence[Mention], usual: Sequence[Mention]) -> KeyTerms:
    """Find the phrases and aspects that far more authors use in `recent` than `usual`, best first."""
    return KeyTerms(
        _overrepresented(recent, usual, phrases_in), _overrepresented(recent, usual, lambda m: m.aspects)
    )
