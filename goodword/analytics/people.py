"""The rows of `advocates`, `detractors` and `stances`."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import get_args

import msgspec
from msgspec.structs import replace

from goodword.analytics.formulas.advocates import Advocacy, Crowd, Standing, advocacies
from goodword.analytics.formulas.people import stances
from goodword.analytics.formulas.table import gatherings, table_of
from goodword.analytics.results import Row, newest_ms
from goodword.analytics.rollups.questions import AUTHORS, STANCES
from goodword.analytics.rollups.view import View
from goodword.analytics.selection import Selection
from goodword.domain.mentions import Mention, Stance
from goodword.domain.times import iso
from goodword.store.base import Store
from goodword.store.scratch import scratch_database

_SPARE_AUTHORS = 10


def _as_of_ms(store: Store, selection: Selection) -> int:
    return newest_ms(store) if selection.until_ms is None else selection.until_ms - 1


def authors(store: Store, selection: Selection) -> Iterator[tuple[list[Mention], Advocacy]]:
    """Each person's mentions of each brand, oldest first, with their advocacy at the period's end."""
    return advocacies(selection.read(store, "person"), _as_of_ms(store, selection))


def advocate_row(theirs: Sequence[Mention], posts: int, found: Advocacy) -> Row:
    """`theirs` come oldest first, and need only be their latest with a name, with followers, and of all."""
    latest = theirs[-1]
    name = next((m.post.author_name for m in reversed(theirs) if m.post.author_name), None)
    return {
        "brand": latest.brand,
        "author": latest.post.author,
        "score": found.score,
        "posts": posts,
        **found._asdict(),
        "handle": replace(latest.post, author_name=name).handle,
        "name": name,
        "reach": next((m.post.followers for m in reversed(theirs) if m.post.followers is not None), None),
        "last_post_at": iso(latest.time_ms),
    }


Merit = tuple[int, int, int, str]


def _merit(standing: Standing | None, found: Advocacy, posts: int, last_ms: int, last_key: str) -> Merit:
    """The highest comes first: the best, but of detractors the worst."""
    return -found.score if standing == "detractor" else found.score, posts, last_ms, last_key


def _merited_rows(store: Store, selection: Selection) -> Iterator[tuple[Merit, Row]]:
    for theirs, found in authors(store, selection):
        if theirs[-1].post.author and selection.standing in (None, found.standing):
            merit = _merit(selection.standing, found, len(theirs), theirs[-1].time_ms, theirs[-1].key)
            yield merit, advocate_row(theirs, len(theirs), found)


def advocate_rows(store: Store, selection: Selection) -> Iterator[Row]:
    """There may be millions, which are sorted on disk."""
    with scratch_database("CREATE TABLE rows (score, posts, last_ms, last_key, body)") as scratch:
        values = ((*merit, msgspec.json.encode(row)) for merit, row in _merited_rows(store, selection))
        scratch.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?)", values)
        order = "score DESC, posts DESC, last_ms DESC, last_key DESC"
        for (body,) in scratch.execute(f"SELECT body FROM rows ORDER BY {order}"):
            yield msgspec.json.decode(body)


def leading_rows(
    store: Store, selection: Selection, standings: Iterable[Standing], limit: int
) -> dict[Standing, list[Row]]:
    """The first of each standing, in one reading."""
    leaders: dict[Standing, list[tuple[Merit, Row]]] = {standing: [] for standing in standings}
    for theirs, found in authors(store, selection):
        if theirs[-1].post.author and (heap := leaders.get(found.standing)) is not None:
            merit = _merit(found.standing, found, len(theirs), theirs[-1].time_ms, theirs[-1].key)
            push = heapq.heappush if len(heap) < limit else heapq.heappushpop
            push(heap, (merit, advocate_row(theirs, len(theirs), found)))
    return {standing: [row for _, row in sorted(heap, reverse=True)] for standing, heap in leaders.items()}


def rolled_advocate_rows(view: View, selection: Selection, limit: int) -> list[Row]:
    if selection.author:
        return list(islice(advocate_rows(view.store, selection), limit))
    found = view.ask(AUTHORS[selection.standing], selection.brands_of(view), selection.times, limit)
    # With some to spare, for those whose posts have gone since.
    best = heapq.nlargest(
        limit + _SPARE_AUTHORS,
        (author for own in found.values() for author in own),
        key=lambda each: _merit(selection.standing, each.advocacy, each.posts, each.last_ms, each.keys[-1]),
    )
    mentions = view.store.get(Mention, [key for author in best for key in author.keys])
    present = ((author, [mentions[key] for key in author.keys if key in mentions]) for author in best)
    return [advocate_row(theirs, author.posts, author.advocacy) for author, theirs in present if theirs][
        :limit
    ]


def detractor_rows(store: Store, selection: Selection) -> Iterator[Row]:
    return advocate_rows(store, replace(selection, standing="detractor"))


def _stance_rows(brand: str, of_advocates: Mapping[str, int], of_others: Mapping[str, int]) -> Iterator[Row]:
    for name, counts in (("advocates", of_advocates), ("others", of_others)):
        replies = sum(counts.values())
        shares = {each: round(counts[each] / replies, 3) if replies else None for each in get_args(Stance)}
        yield {"brand": brand, "group": name, "replies": replies, **shares}


def stance_rows(store: Store, selection: Selection) -> Iterator[Row]:
    as_of_ms = _as_of_ms(store, selection)
    for brand in selection.brands_in(store):
        of_advocates, of_others = Counter[str](), Counter[str]()
        for gathered in gatherings(selection.only(brand).read(store, "person")):
            ours, theirs = stances(Crowd(table_of(gathered, "people"), as_of_ms))
            of_advocates.update(ours)
            of_others.update(theirs)
        yield from _stance_rows(brand, of_advocates, of_others)


def rolled_stance_rows(view: View, selection: Selection) -> list[Row]:
    found = view.ask(STANCES, selection.brands_of(view), selection.times, 0)
    return [row for brand, groups in found.items() for row in _stance_rows(brand, *groups)]
