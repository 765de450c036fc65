"""What the formulas work on: sheets, joined, and the array arithmetic that they share. Pure."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import accumulate, groupby
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from goodword.analytics.formulas.sheets import ENTRY, LABELS, ROWS, USE, Sheet, SheetKind, sheet_of
from goodword.domain.batching import batched
from goodword.domain.identities import code
from goodword.domain.mentions import Mention

Array = NDArray[Any]
# Of each place in LABELS.
SIGN_OF_LABEL = np.array([-1, 0, 1, 0])
UNSCORED = LABELS.index(None)
# Over many tables, only so many wordings are counted at once, and the rarest give way.
MAX_TALLIED = 50_000
MENTIONS_A_TABLE = 1000
_SPLIT, _DECODE = msgspec.json.Decoder(list[msgspec.Raw]).decode, msgspec.json.decode


def run_starts(ordered: Array) -> Array:
    """The places at which a new value begins."""
    return np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1]))[: len(ordered)])


def numbered(values: Array) -> tuple[Array, int]:
    """A number from 0 for each value, the same for equal ones, and how many there are."""
    distinct, numbers = np.unique(values, return_inverse=True)
    return numbers, len(distinct)


def distinct_pairs(left: Array, right: Array) -> tuple[Array, Array, Array]:
    """Of small whole numbers, in order, with the count of each pair."""
    packed = np.sort(left.astype(np.int64) << 32 | right)
    starts = run_starts(packed)
    return packed[starts] >> 32, packed[starts] & 0xFFFF_FFFF, np.diff(starts, append=len(packed))


def _joined(parts: Iterable[bytes], layout: np.dtype[Any]) -> tuple[Array, list[int]]:
    """With the place at which each part starts, and then the length."""
    parts = list(parts)
    return np.frombuffer(b"".join(parts), layout), [
        0,
        *accumulate(len(part) // layout.itemsize for part in parts),
    ]


def _lazily(lists: Sequence[msgspec.Raw], starts: list[int]) -> Callable[[int], Any]:
    """The item at a place in the lists, were they joined."""
    items = cache(lambda number: _SPLIT(lists[number]))
    return lambda place: _DECODE(items(number := bisect_right(starts, place) - 1)[place - starts[number]])


class Table:
    """`rows` are oldest first. `uses` are theirs, in the same order, and `use_rows` says whose each is."""

    def __init__(
        self,
        sheets: Sequence[Sheet],
        kind: SheetKind,
        since_ms: int | None = None,
        until_ms: int | None = None,
        newest: int | None = None,
    ) -> None:
        rows, row_starts = _joined((sheet.rows for sheet in sheets), ROWS[kind])
        times_ms = np.ascontiguousarray(rows["time_ms"])
        end = len(rows) if until_ms is None else int(np.searchsorted(times_ms, until_ms))
        first = 0 if since_ms is None else int(np.searchsorted(times_ms, since_ms))
        first = max(first, end - newest) if newest else first
        self.rows = rows[first:end]
        self.name_of = _lazily([sheet.names for sheet in sheets], [start - first for start in row_starts])

        self.entries, entry_starts = _joined((sheet.entries for sheet in sheets), ENTRY)
        self.words_of = _lazily([sheet.words for sheet in sheets], entry_starts)
        uses, use_starts = _joined((sheet.uses for sheet in sheets), USE)
        sheet_of_use = np.repeat(np.arange(len(sheets)), np.diff(use_starts))
        use_rows = uses["row"] + (np.array(row_starts) - first)[sheet_of_use]
        within = slice(*np.searchsorted(use_rows, [0, len(self.rows)]))
        self.uses, self.use_rows = uses[within], use_rows[within]
        self._places = self.uses["entry"] + np.array(entry_starts)[sheet_of_use[within]]

    @cached_property
    def use_entries(self) -> Array:
        """Each use's place in `entries`: one and the same for an entry that several sheets have."""
        numbers, count = numbered(self.entries["code"])
        chosen = np.full(count, len(numbers))
        # The first, since the earliest sheets then hold all the common ones, and the rest stay undecoded.
        np.minimum.at(chosen, numbers, np.arange(len(numbers)))
        return np.asarray(chosen[numbers][self._places])

    @cached_property
    def people(self) -> Array:
        """A number for the person of each row."""
        return numbered(self.rows["person"])[0]

    def numbers_of(self, people: Iterable[str]) -> Array:
        """Each must have a row."""
        return np.searchsorted(np.unique(self.rows["person"]), np.fromiter(map(code, people), np.uint64))


def table_of(mentions: Iterable[Mention], kind: SheetKind) -> Table:
    return Table([sheet_of(mentions, kind)], kind)


def table_of_newest(mentions: Iterable[Mention], kind: SheetKind) -> Table:
    """They come newest first, and few are held at once."""
    return Table([sheet_of(batch, kind) for batch in batched(mentions, MENTIONS_A_TABLE)][::-1], kind)


def tables_of(mentions: Iterable[Mention], kind: SheetKind) -> Iterator[Table]:
    return (table_of(batch, kind) for batch in batched(mentions, MENTIONS_A_TABLE))


def gatherings(mentions: Iterable[Mention]) -> Iterator[list[Mention]]:
    """Enough for a table at a time, of one brand, splitting no person. They come in the order of person."""
    for _, of_brand in groupby(mentions, lambda mention: mention.brand):
        held: list[Mention] = []
        for mention in of_brand:
            if len(held) >= MENTIONS_A_TABLE and mention.post.person != held[-1].post.person:
                yield held
                held = []
            held.append(mention)
        yield held
