"""Keeping and reading each brand's pages of sheets."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count

from msgspec.structs import replace

from goodword.analytics.formulas.sheets import ROWS, Sheet, SheetKind, sheet_of
from goodword.analytics.formulas.table import Table
from goodword.analytics.rollups.ledger import Ledger, Page
from goodword.domain.identities import digest
from goodword.domain.mentions import Mention
from goodword.store.base import MentionQuery, Store
from goodword.store.changes import Span

# A page has up to twice as many. It bounds what a late mention makes us read again.
MENTIONS_A_PAGE = 1000
_SHEETS_A_WRITE = 60


def _parts(mentions: Iterable[Mention]) -> Iterator[list[Mention]]:
    """Halves, so that a late mention leaves no page of one. Where it can, it cuts between two moments."""
    held: list[Mention] = []
    for mention in mentions:
        held.append(mention)
        if len(held) > 2 * MENTIONS_A_PAGE:
            cuts = (n for n in range(MENTIONS_A_PAGE, len(held)) if held[n].time_ms > held[n - 1].time_ms)
            cut = next(cuts, MENTIONS_A_PAGE)
            yield held[:cut]
            held = held[cut:]
    if held:
        yield held


def _sheet_key(brand: str, page: Page, part: int, kind: SheetKind) -> str:
    return digest(brand, page.first_ms, part, kind)


def _blank_sheets(brand: str, pages: Iterable[Page], kinds: Collection[SheetKind]) -> list[Sheet]:
    return [
        Sheet(key=_sheet_key(brand, page, part, kind), time_ms=page.first_ms)
        for page in pages
        for part in range(page.parts)
        for kind in kinds
    ]


def _changed_pages(store: Store, ledger: Ledger, spans: Sequence[Span]) -> set[int]:
    """Their numbers. The one after the last stands for all that is later than the ledger."""
    end = len(ledger.pages)
    within = (span for span in spans if span[0] <= ledger.last_ms)
    # A mention from before the first page belongs to it.
    changed = {number for first, last in within for number in ledger.page_numbers(first, last + 1) or [0]}
    if end and max(last for _, last in spans) > ledger.last_ms:
        changed.add(end)
        # New mentions start a page, which takes in any small ones before it that are not much larger.
        # So a trickle of posts has each read again a few times, and not a whole page for every post.
        held = store.count(MentionQuery(brand=ledger.key, since_ms=ledger.last_ms + 1))
        for number in reversed(range(end)):
            mentions = ledger.pages[number].mentions
            if number not in changed and (mentions > 2 * held or mentions >= MENTIONS_A_PAGE):
                break
            changed.add(number)
            held += mentions
    return changed if end else {0}


def refreshed_pages(
    store: Store, ledger: Ledger, spans: Sequence[Span]
) -> tuple[Ledger, list[Sheet], list[Sheet]]:
    """The ledger with its new pages, the sheets that are still to write, and those to delete."""
    changed, last_ms = _changed_pages(store, ledger, spans), ledger.last_ms
    pages = [page for number, page in enumerate(ledger.pages) if number not in changed]
    starts_ms = [*(page.first_ms for page in ledger.pages[1:]), last_ms + 1] if ledger.pages else []
    bounds = [None, *starts_ms, None]
    sheets: list[Sheet] = []
    for first in sorted(number for number in changed if number - 1 not in changed):
        end = next(number for number in count(first) if number not in changed)
        query = MentionQuery(brand=ledger.key, since_ms=bounds[first], until_ms=bounds[end])
        previous_ms = None
        for mentions in _parts(store.mentions(query)):
            page = pages.pop() if mentions[0].time_ms == previous_ms else Page(mentions[0].time_ms, 0, 0)
            pages.append(Page(page.first_ms, page.mentions + len(mentions), page.parts + 1))
            sheets += (
                sheet_of(mentions, kind, _sheet_key(ledger.key, page, page.parts, kind), page.first_ms)
                for kind in ROWS
            )
            previous_ms = mentions[-1].time_ms
            if end >= len(ledger.pages):
                last_ms = previous_ms
            if len(sheets) >= _SHEETS_A_WRITE:
                store.write(sheets)
                sheets = []
    kept = {sheet.key for sheet in _blank_sheets(ledger.key, pages, ROWS)}
    old_sheets = [sheet for sheet in _blank_sheets(ledger.key, ledger.pages, ROWS) if sheet.key not in kept]
    return replace(ledger, pages=tuple(sorted(pages)), last_ms=last_ms), sheets, old_sheets


def read_tables(
    store: Store,
    ledgers: Sequence[Ledger],
    kind: SheetKind,
    since_ms: int | None,
    until_ms: int | None,
    newest: int | None = None,
) -> Iterator[Table]:
    """One for each ledger, of its period's mentions, or of the `newest` so many."""
    keys = []
    for ledger in ledgers:
        pages = [ledger.pages[number] for number in ledger.page_numbers(since_ms, until_ms)]
        # The last page may lie mostly outside the period.
        while newest and sum(page.mentions for page in pages[1:-1]) >= newest:
            del pages[0]
        keys.append([sheet.key for sheet in _blank_sheets(ledger.key, pages, [kind])])
    found = store.get(Sheet, [key for own in keys for key in own])
    return (
        Table([found[key] for key in own if key in found], kind, since_ms, until_ms, newest) for own in keys
    )
