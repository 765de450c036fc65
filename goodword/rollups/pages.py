"""Keeping and reading each brand's pages of sheets."""

from collections.abc import Iterable, Iterator, Sequence

from goodword.records import Mention
from goodword.rollups.ledger import Ledger, Page
from goodword.rollups.sheets import ROWS, Sheet, SheetKind, blank_sheet, sheets_of
from goodword.rollups.table import Table
from goodword.store.base import MentionQuery, Store
from goodword.store.changes import Span

# A page has up to twice as many. It bounds what a new mention makes us read again.
MENTIONS_A_PAGE = 1000
_SHEETS_A_WRITE = 60


def _paged(mentions: Iterable[Mention]) -> Iterator[list[Mention]]:
    """Halves, so that a late mention leaves no page of one. Those of one moment stay together."""
    held: list[Mention] = []
    cut = 0
    for mention in mentions:
        if not cut and len(held) >= MENTIONS_A_PAGE and mention.time_ms > held[-1].time_ms:
            cut = len(held)
        held.append(mention)
        if cut and len(held) > cut + MENTIONS_A_PAGE:
            yield held[:cut]
            held, cut = held[cut:], 0
    if held:
        yield held


def refreshed_pages(
    store: Store, ledger: Ledger, spans: Iterable[Span]
) -> tuple[tuple[Page, ...], list[Sheet], list[Sheet]]:
    """All the brand's pages, the sheets that are still to write, and those to delete."""
    # A mention from before the first page belongs to it.
    changed = {number for first, last in spans for number in ledger.page_numbers(first, last + 1) or [0]}
    pages = [page for number, page in enumerate(ledger.pages) if number not in changed]
    bounds = [None, *(page.first_ms for page in ledger.pages[1:]), None]
    sheets: list[Sheet] = []
    for number in sorted(changed):
        query = MentionQuery(brand=ledger.key, since_ms=bounds[number], until_ms=bounds[number + 1])
        for mentions in _paged(store.mentions(query)):
            pages.append(Page(mentions[0].time_ms, len(mentions)))
            sheets += sheets_of(mentions)
            if len(sheets) >= _SHEETS_A_WRITE:
                store.write(sheets)
                sheets = []
    gone = {page.first_ms for page in ledger.pages} - {page.first_ms for page in pages}
    return (
        tuple(sorted(pages)),
        sheets,
        [blank_sheet(ledger.key, each, kind) for each in gone for kind in ROWS],
    )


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
        keys.append([blank_sheet(ledger.key, page.first_ms, kind).key for page in pages])
    found = store.get(Sheet, [key for own in keys for key in own])
    return (
        Table([found[key] for key in own if key in found], kind, since_ms, until_ms, newest) for own in keys
    )
