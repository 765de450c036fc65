"""Choosing the entity that a name means. Pure. A wrong link is worse than none, so a doubt gives none."""

from collections.abc import Sequence

from goodword.domain.links import Candidate, Lookup
from goodword.watchlist.matching import Matcher


def plausible(lookup: Lookup, context: Sequence[str]) -> list[Candidate]:
    """The commercial candidates, narrowed to any whose description has a context word."""
    candidates = [candidate for candidate in lookup.candidates if candidate.commercial]
    matcher = Matcher({word: (f"{word}s",) for word in context})
    return [candidate for candidate in candidates if matcher.find(candidate.description)] or candidates


def same_as(lookup: Lookup, context: Sequence[str]) -> str | None:
    candidates = plausible(lookup, context)
    return candidates[0].iri if len(candidates) == 1 else None
