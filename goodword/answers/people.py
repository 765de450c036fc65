"""The rows of `advocates`, `detractors` and `stances`."""

import heapq
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import get_args

import msgspec
from msgspec.structs import replace

from goodword.answers.selection import Selection
from goodword.records import Mention, Stance
from goodword.scores.advocates import Advocacy, advocacy
from goodword.scores.opinions import by_author
from goodword.store.base import Store
from goodword.times import iso
from goodword.views import Row, newest_ms


def authors(store: Store, selection: Selection) -> Iterator[tuple[list[Mention], Advocacy]]:
    """Each person's mentions of each brand, oldest first, with their advocacy at the period's end."""
    as_of_ms = newest_ms(store) if selection.until_ms is None else selection.until_ms - 1
    for theirs in map(list, by_author(selection.read(store, "person"))):
        yield theirs, advocacy(theirs, as_of_ms)


def _advocate_row(theirs: list[Mention], found: Advocacy) -> Row:
    latest = theirs[-1]
    return {
        "brand": latest.brand,
        "author": latest.post.author,
        "score": found.score,
        "posts": len(theirs),
        **found._asdict(),
        "name": next((m.post.author_name for m in reversed(theirs) if m.post.author_name), None),
        "reach": next((m.post.followers for m in reversed(theirs) if m.post.followers is not None), None),
        "last_post_at": iso(latest.time_ms),
    }


def _ranked(rows: Iterable[Row], sign: int, limit: int | None) -> Iterator[Row]:
    """By score times `sign`, then by posts. With no limit there may be millions, which go to disk."""
    if limit is not None:
        yield from heapq.nsmallest(limit, rows, key=lambda row: (-sign * row["score"], -row["posts"]))
        return
    with closing(sqlite3.connect("")) as scratch:
        scratch.execute("CREATE TABLE rows (score, posts, body)")
        values = ((sign * row["score"], row["posts"], msgspec.json.encode(row)) for row in rows)
        scratch.executemany("INSERT INTO rows VALUES (?, ?, ?)", values)
        for (body,) in scratch.execute("SELECT body FROM rows ORDER BY score DESC, posts DESC, rowid"):
            yield msgspec.json.decode(body)


def advocate_rows(store: Store, selection: Selection, limit: int | None = None) -> Iterator[Row]:
    """Best first, but detractors worst first."""
    rows = (
        _advocate_row(theirs, found)
        for theirs, found in authors(store, selection)
        if theirs[-1].post.author and selection.standing in (None, found.standing)
    )
    return _ranked(rows, -1 if selection.standing == "detractor" else 1, limit)


def detractor_rows(store: Store, selection: Selection, limit: int | None = None) -> Iterator[Row]:
    return advocate_rows(store, replace(selection, standing="detractor"), limit)


def stance_rows(store: Store, selection: Selection) -> Iterator[Row]:
    for brand in selection.brands_in(store):
        groups: dict[str, Counter[str]] = {"advocates": Counter(), "others": Counter()}
        for theirs, found in authors(store, selection.only(brand)):
            group = groups["advocates" if found.standing == "advocate" else "others"]
            group.update(mention.stance for mention in theirs if mention.stance)
        for name, stances in groups.items():
            replies = stances.total()
            shares = {
                each: round(stances[each] / replies, 3) if replies else None for each in get_args(Stance)
            }
            yield {"brand": brand, "group": name, "replies": replies, **shares}
