"""Who speaks for a brand or against it, and how they answer its posts."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Literal, cast

import numpy as np
from typing_extensions import TypedDict

from goodword.analytics.formulas.advocates import ADVOCACY_COLUMNS, STANDINGS, Advocacy
from goodword.analytics.formulas.arrays import Array
from goodword.analytics.selection import Selection, in_parallel
from goodword.analytics.tables import table_of
from goodword.domain.mentions import AGREEMENTS
from goodword.domain.posts import handle_of
from goodword.domain.scores import Standing
from goodword.domain.times import DAY_MS, floor_ms, iso
from goodword.store.filters import EVERYTHING, Is

_PROFILE = ("author", "source", "author_name", "followers")
_PEOPLE_A_BATCH = 1000
# With more people than this, it is quicker to read everyone's names.
_MAX_NAMED = 1000


class AdvocateRow(TypedDict):
    brand: str
    author: str
    score: int
    posts: int
    standing: Standing
    sentiment: float
    agreement: float | None
    recommending: float
    regularity: float
    days: int
    handle: str
    name: str | None
    reach: int | None
    last_post_at: str
    source: str


class StancesRow(TypedDict):
    brand: str
    group: Literal["advocates", "others"]
    replies: int
    entailment: float | None
    neutral: float | None
    contradiction: float | None


def _advocacy(selection: Selection) -> Advocacy:
    return Advocacy(table_of(selection, ADVOCACY_COLUMNS), selection.end_ms - 1)


def _profiles(selection: Selection, codes: Array) -> list[list[Any]]:
    """Each person's latest author, network, name and followers, as columns."""
    theirs = selection.filter & (Is("person", *codes.tolist()) if len(codes) <= _MAX_NAMED else EVERYTHING)
    writers, *columns = selection.store.columns(theirs, ("person", *_PROFILE))
    everyone, places = np.unique(np.append(codes, np.array(writers, int)), return_inverse=True)
    profiles = []
    for column in columns:
        # The last value is for those who have none.
        values, latest = np.array([*column, None], object), np.full(len(everyone), -1)
        rows = np.flatnonzero((values != None) & (values != ""))  # noqa: E711
        np.maximum.at(latest, places[len(codes) + rows], rows)
        profiles.append(values[latest[places[: len(codes)]]].tolist())
    return profiles


def _hundredths(values: Array) -> Array:
    """Round as Python does, which numpy differs from where a value is next to a half."""
    rounded, close = np.round(values, 2), np.abs(values * 100 % 1 - 0.5) < 1e-9
    rounded[close] = [round(value, 2) for value in values[close].tolist()]
    return rounded


def _rows(
    brand: str, found: Advocacy, people: Array, profiles: list[list[Any]]
) -> Iterator[AdvocateRow | None]:
    """A row for each of these people, or None for one whose posts have gone since they were scored."""
    figures = (found.scores, found.posts, found.standings, found.days, found.last_ms)
    parts = (found.sentiment, found.agreement, found.recommending, found.regularity)
    for start in range(0, len(people), _PEOPLE_A_BATCH):
        some = people[batch := slice(start, start + _PEOPLE_A_BATCH)]
        scores, posts, standings, days, last_ms = (each[some].tolist() for each in figures)
        sentiment, agreement, recommending, regularity = (_hundredths(each[some]).tolist() for each in parts)
        for n, (author, source, name, reach) in enumerate(
            zip(*(own[batch] for own in profiles), strict=True)
        ):
            if author is None:
                yield None
                continue
            yield {
                "brand": brand,
                "author": author,
                "score": scores[n],
                "posts": posts[n],
                "standing": STANDINGS[standings[n]],
                "sentiment": sentiment[n],
                "agreement": None if math.isnan(agreement[n]) else agreement[n],
                "recommending": recommending[n],
                "regularity": regularity[n],
                "days": days[n],
                "handle": handle_of(author, name),
                "name": name,
                "reach": reach,
                "last_post_at": iso(last_ms[n]),
                "source": source,
            }


def _merits(found: Advocacy, standing: Standing | None, limit: int | None) -> Array:
    """A column for each author who may lead: their place, and their ranking keys, the weightiest last."""
    people = found.authors(standing)
    scores = found.scores * (-1 if standing == "detractor" else 1)
    if limit and len(people) > limit:
        people = people[scores[people] >= np.partition(scores[people], -limit)[-limit]]
    return np.stack(
        [people, *(each[people] for each in (found.last_row, found.last_ms, found.posts, scores))]
    )


def ranked_rows(
    selection: Selection, standings: Sequence[Standing | None], limit: int | None
) -> list[Iterator[AdvocateRow]]:
    """The authors of each standing, best first, but detractors worst first. Ties go by posts, then time."""
    brands = selection.each_brand()
    found = in_parallel(_advocacy, brands)

    def ranked(standing: Standing | None) -> Iterator[AdvocateRow]:
        by_brand = [_merits(each, standing, limit) for each in found]
        merits = np.hstack([np.empty((5, 0), int), *by_brand])
        order = np.lexsort(merits)[::-1][:limit]
        numbers = np.repeat(np.arange(len(brands)), [each.shape[1] for each in by_brand])[order]
        chosen = merits[0][order]

        def rows_of(number: int) -> Iterator[AdvocateRow | None]:
            own, people = brands[number], chosen[numbers == number]
            profiles = _profiles(own, found[number].codes[people]) if len(people) else []
            return _rows(own.name, found[number], people, profiles)

        rows = in_parallel(rows_of, range(len(brands)))
        return filter(None, map(next, map(rows.__getitem__, numbers.tolist())))

    return list(map(ranked, standings))


def advocate_rows(
    selection: Selection, standing: Standing | None = None, limit: int | None = None
) -> Iterator[AdvocateRow]:
    return ranked_rows(selection, [standing], limit)[0]


def _stances_rows(selection: Selection, as_of_ms: int) -> list[StancesRow]:
    table = table_of(selection, ADVOCACY_COLUMNS)
    found, rows = Advocacy(table, as_of_ms), []
    by_advocate = (found.standings == STANDINGS.index("advocate"))[found.person_of_row]
    for group, agreements in (
        ("advocates", table["agreement"][by_advocate]),
        ("others", table["agreement"][~by_advocate]),
    ):
        counts = {stance: int(np.sum(agreements == value)) for stance, value in AGREEMENTS.items()}
        replies = sum(counts.values())
        shares = {stance: round(own / replies, 3) if replies else None for stance, own in counts.items()}
        rows.append(cast(StancesRow, {"brand": selection.name, "group": group, "replies": replies, **shares}))
    return rows


def stances_rows(selection: Selection) -> list[StancesRow]:
    """The shares of replies that agree and disagree with each brand, for its advocates and for the others."""
    last_day_ms = floor_ms(selection.end_ms - 1, DAY_MS)
    return selection.of_each_brand(_stances_rows, last_day_ms)
