"""Finding the brands that a text names."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from ahocorasick_rs import AhoCorasick

from goodword.nlp.cleaning import Span, find_emails, find_handles, find_urls
from goodword.nlp.folding import fold, fold_character, folded_offsets

_SIGNS = "@#＠＃"
# Scripts from here on, such as Chinese, put no spaces around a name.
_FIRST_UNSPACED_SCRIPT = "\u2e80"


def _joins(edge: str, neighbour: str) -> bool:
    """Whether the character beside a term's edge makes the term part of a longer word."""
    in_word = neighbour.isalpha() or neighbour.isdecimal() or neighbour == "_"
    return in_word and all(fold_character(side) < _FIRST_UNSPACED_SCRIPT for side in (edge, neighbour))


def _spellings(term: str) -> set[str]:
    folded = fold(term.strip())
    squeezed = re.sub(r"\W", "", folded)
    spellings = {folded, html.escape(folded, quote=False)}
    if folded.startswith("@"):
        spellings.add(f"#{squeezed}")
    elif folded != squeezed and not folded.startswith("#") and folded[-1].isalnum():
        spellings |= {f"#{squeezed}", f"@{squeezed}"}
    return spellings


class Matcher:
    """`terms` maps each brand's name to its other terms."""

    def __init__(self, terms: Mapping[str, Iterable[str]]) -> None:
        self._brands_by_spelling: dict[str, list[str]] = defaultdict(list)
        for brand, others in terms.items():
            for term in (brand, *others):
                for spelling in _spellings(term):
                    self._brands_by_spelling[spelling].append(brand)
        self._spellings = list(filter(None, self._brands_by_spelling))
        self._search = AhoCorasick(self._spellings).find_matches_as_indexes

    def called(self, name: str) -> str | None:
        """The brand that has exactly this name or term."""
        return next(iter(self._brands_by_spelling.get(fold(name), ())), None)

    def find(self, text: str) -> dict[str, list[Span]]:
        """Each brand's spans, with their leading # or @. Of overlapping terms, the first and longest wins."""
        spans: dict[str, list[Span]] = {}
        taken = (0, 0)
        for start, end, spelling in sorted(self._candidates(text), key=lambda found: (found[0], -found[1])):
            if start >= taken[1] or (start, end) == taken:
                taken = start, end
                for brand in self._brands_by_spelling[spelling]:
                    if taken not in spans.setdefault(brand, [])[-1:]:
                        spans[brand].append(taken)
        return spans

    def _candidates(self, text: str) -> Iterator[tuple[int, int, str]]:
        folded = fold(text)
        hits = self._search(folded, overlapping=True)
        if not hits:
            return
        origins = (
            range(len(text) + 1) if text.isascii() and len(folded) == len(text) else folded_offsets(text)
        )
        # A term may be all of a handle or a link, but not a part of one.
        whole_at = {
            offset: span
            for span in (*find_handles(text), *find_emails(text), *find_urls(text))
            for offset in range(*span)
        }
        for index, folded_start, folded_end in hits:
            start, end = origins[folded_start], origins[folded_end]
            if start == end:  # part of one character's expansion, as in the ligature for "fi"
                continue
            if text[start] not in _SIGNS and start and _joins(text[start], text[start - 1]):
                continue
            if end < len(text) and _joins(text[end - 1], text[end]):
                continue
            start -= bool(start) and text[start - 1] in _SIGNS and text[start] not in _SIGNS
            whole_start, whole_end = whole_at.get(start, (start, end))
            # A match also takes in any invisible characters that follow it.
            if whole_start == start and whole_end <= end:
                yield start, end, self._spellings[index]
