"""What the routes share: the view of the store that a request gets, and the parameters that select posts."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import Depends, HTTPException, Query, Request
from typing_extensions import TypedDict

from goodword.analytics.criteria import Criteria, narrowed
from goodword.analytics.selection import MAX_DAYS, Selection
from goodword.analytics.view import View
from goodword.domain.mentions import Label, Stance
from goodword.domain.records import Json
from goodword.domain.times import FIRST_MS, to_ms
from goodword.store.fields import word_terms
from goodword.store.filters import EARLIEST_MS, LATEST_MS, Period

_MAX_WORDS, _MAX_BRANDS = 20, 200
_LAST_MS = to_ms(datetime.max.replace(tzinfo=UTC))

Limit = Annotated[int, Query(ge=1, le=1000)]


class Error(TypedDict):
    detail: str


NOT_FOUND: dict[int | str, Json] = {404: {"model": Error}}


def _ms(moment: datetime | None, default: int) -> int:
    if moment is None:
        return default
    # Its zone may put it outside the years that a result can name.
    return min(max(to_ms(moment.replace(tzinfo=moment.tzinfo or UTC)), FIRST_MS), _LAST_MS)


async def _view(request: Request) -> View:
    return View(request.app.state.store, request.app.state.cache)


Viewed = Annotated[View, Depends(_view)]


async def _criteria(
    q: Annotated[str | None, Query(max_length=1000, description="Words that must all be in the text")] = None,
    label: Label | Literal["unscored"] | None = None,
    source: Annotated[str | None, Query(description="A network, or `other`")] = None,
    author: str | None = None,
    stance: Stance | None = None,
    says: Annotated[str | None, Query(description="A cognitive label")] = None,
    polarity: Annotated[Label | None, Query(description="Of the label in `says`")] = None,
    aspect: Annotated[str | None, Query(max_length=1000, description="A category or a term")] = None,
    category: str | None = None,
    term: Annotated[str | None, Query(max_length=1000)] = None,
    emotion: str | None = None,
    entity: str | None = None,
) -> Criteria:
    if q and len(word_terms(q)) > _MAX_WORDS:
        raise HTTPException(422, f"search for at most {_MAX_WORDS} words")
    return Criteria(
        words=q, label=label, source=source, author=author, stance=stance, says=says, polarity=polarity,
        aspect=aspect, category=category, term=term, emotion=emotion, entity=entity,
    )  # fmt: skip


def _selection(
    view: Viewed,
    criteria: Annotated[Criteria, Depends(_criteria)],
    brand: Annotated[list[str] | None, Query(max_length=_MAX_BRANDS, description="By default, all")] = None,
    since: datetime | None = None,
    until: Annotated[datetime | None, Query(description="The first moment that is left out")] = None,
    days: Annotated[float | None, Query(gt=0, le=MAX_DAYS, description="In place of `since`")] = None,
) -> Selection:
    brands = tuple(dict.fromkeys(view.brands.find(name) or name for name in brand)) if brand else None
    chosen = Selection(view, brands, Period(_ms(since, EARLIEST_MS), _ms(until, LATEST_MS)))
    chosen = chosen.last_days(days) if days else chosen
    if chosen.period.since_ms >= chosen.period.until_ms:
        raise HTTPException(422, "`since` must be before `until`")
    return narrowed(chosen, criteria)


Chosen = Annotated[Selection, Depends(_selection)]


def one_brand(chosen: Selection) -> Selection:
    if chosen.chosen is None or len(chosen.chosen) != 1:
        raise HTTPException(422, "name exactly one `brand`")
    return chosen
