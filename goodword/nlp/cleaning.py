"""Text cleaning that keeps every character in its place, so that offsets hold for the original."""

import html
import re
from collections.abc import Iterable

Span = tuple[int, int]

# The last form is a link typed without its scheme, such as example.com/page.
URL = re.compile(r"(?:https?://|\bwww\.)\S+|(?<![\w@.-])(?:[\w-]+\.)+[a-z]{2,}/\S*", re.IGNORECASE)
# Bluesky's handles are domains, and Mastodon's end in @server. Only the usual endings count as a domain,
# because people also leave out the space in "@acme.thanks".
_DOMAIN_END = r"(?:[.-]\w{1,63}){0,5}\.(?:com|org|net|social|io|app|dev|co|uk|de|fr|eu|edu|gov|xyz|example)\b"
# A pattern that starts with its @ is found several times as fast.
HANDLE = re.compile(rf"@(?<![A-Za-z0-9_]@)\w+(?:{_DOMAIN_END})?(?:@[\w-]+(?:\.[\w-]+)+)?")
_EMAIL = re.compile(rf"(?<![\w.+-])[\w.+-]+@\w+{_DOMAIN_END}")
_INNER_AT_SIGN = re.compile(r"@(?<=[\w.+-]@)")
_HTML_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|nbsp|#\d{2,6});")
_CLAUSE_END = re.compile(r"[.,;:!?()\n…—–]| - ")
_WORD = re.compile(r"\w+(?:['’]\w+)*")
FUNCTION_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being but by can can't cant
    could did didn't do does doesn't don't dont even ever for from get getting got had has have having he her
    here him his how i i'd i'll i'm i've if im in into is isn't it it's its just me more my no not now of off
    on one only or our out over rt really she should so some still than that that's the their them then there
    these they they're this those to too u up ur us very was wasn't we we're were what when where which while
    who why will with won't would yet you you're your""".split()  # noqa: SIM905
)


def find_urls(text: str) -> list[Span]:
    # Most posts have no link, and this test is far cheaper than the pattern.
    if "/" not in text and "www." not in text.lower():
        return []
    return [found.span() for found in URL.finditer(text)]


def find_handles(text: str) -> list[Span]:
    return [found.span() for found in HANDLE.finditer(text)]


def find_emails(text: str) -> list[Span]:
    return [found.span() for found in _EMAIL.finditer(text)] if _INNER_AT_SIGN.search(text) else []


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(span[0] < end and start < span[1] for start, end in others)


def blank(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """Replace each span by one filler character and spaces."""
    for start, end in spans:
        text = text[:start] + filler.ljust(end - start) + text[end:]
    return text


def unescape_in_place(text: str) -> str:
    """Decode the HTML entities that X leaves in its posts, padding with spaces."""
    return _HTML_ENTITY.sub(lambda found: html.unescape(found[0]).ljust(len(found[0])), text)


def _prose(text: str) -> str:
    return blank(unescape_in_place(text), find_urls(text) + find_handles(text), filler=".").casefold()


def words(text: str) -> list[str]:
    """Split a post into lower-case words, without links and handles."""
    return _WORD.findall(_prose(text))


def clauses(text: str) -> list[list[str]]:
    """Split a post into clauses at its punctuation, each a list of `words`."""
    return [_WORD.findall(clause) for clause in _CLAUSE_END.split(_prose(text))]
