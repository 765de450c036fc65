"""What the routes share: the view of the store that a request gets, and the parameters that select posts."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import Depends, HTTPException, Query, Request
from msgspec.structs import replace

from goodword.analytics.rollups.view import View
from goodword.analytics.selection import MAX_DAYS, Selection
from goodword.domain.mentions import Label, Stance
from goodword.domain.times import to_ms
from goodword.store.terms import word_terms

_MAX_WORDS, _MAX_BRANDS = 20, 200
_EARLIEST_MS = to_ms(datetime.min.replace(tzinfo=UTC))

Limit = Annotated[int, Query(ge=1, le=1000)]


def _ms(moment: datetime | None) -> int | None:
    return None if moment is None else to_ms(moment.replace(tzinfo=moment.tzinfo or UTC))


async def _view(request: Request) -> View:
    view: View = request.app.state.keeper.view()
    return view


Viewed = Annotated[View, Depends(_view)]


def _period(
    view: Viewed,
    brand: Annotated[list[str] | None, Query(max_length=_MAX_BRANDS, description="By default, all")] = None,
    since: datetime | None = None,
    until: Annotated[datetime | None, Query(description="The first moment that is left out")] = None,
    days: Annotated[float | None, Query(gt=0, le=MAX_DAYS, description="In place of `since`")] = None,
) -> Selection:
    chosen = Selection(
        brands=tuple(dict.fromkeys(brand)) if brand else None, since_ms=_ms(since), until_ms=_ms(until)
    )
    if days:
        chosen = chosen.days_before(view.end_ms if chosen.until_ms is None else chosen.until_ms, days)
    since_ms, until_ms = chosen.times
    if since_ms is not None and until_ms is not None and since_ms >= until_ms:
        raise HTTPException(422, "`since` must be before `until`")
    return replace(chosen, since_ms=since_ms and max(since_ms, _EARLIEST_MS))


Period = Annotated[Selection, Depends(_period)]


def only_brand(chosen: Selection) -> str:
    if chosen.brands is None or len(chosen.brands) != 1:
        raise HTTPException(422, "name exactly one `brand`")
    return chosen.brands[0]


async def _filters(
    chosen: Period,
    q: Annotated[str | None, Query(max_length=1000, description="Words that must all be in the text")] = None,
    label: Label | Literal["unscored"] | None = None,
    source: Annotated[str | None, Query(description="A network, or `other`")] = None,
    author: str | None = None,
    stance: Stance | None = None,
    says: Annotated[str | None, Query(description="A cognitive label")] = None,
    aspect: Annotated[str | None, Query(max_length=1000, description="An aspect or a category")] = None,
    emotion: str | None = None,
    entity: str | None = None,
) -> Selection:
    if q and len(word_terms(q)) > _MAX_WORDS:
        raise HTTPException(422, f"search for at most {_MAX_WORDS} words")
    chosen = replace(chosen, words=q, label=label, source=source, author=author, stance=stance)
    return replace(chosen, says=says, aspect=aspect, emotion=emotion, entity=entity)


Filtered = Annotated[Selection, Depends(_filters)]
