"""The routes that find posts, and that correct them."""

from collections.abc import Callable
from itertools import chain
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import StreamingResponse
from msgspec.structs import replace
from pydantic import BaseModel, ConfigDict

from goodword.analytics.corrections import latest_correction_rows
from goodword.analytics.mentions import every_match, saying, terms_saying
from goodword.analytics.results import Row, mention_row
from goodword.analytics.rollups.view import View
from goodword.analytics.selection import Selection
from goodword.domain.mentions import Mention, Verdict
from goodword.exports.spreadsheets import csv_chunks
from goodword.pipeline.commands import Amend, find_mention
from goodword.store.base import MentionQuery
from goodword.web import schemas
from goodword.web.parameters import Filtered, Limit, Period, Viewed

_NO_SUCH_MENTION = "there is no such mention"
_MAX_SKIPPED = 10_000

After = Annotated[
    str | None, Query(pattern=r"^-?[0-9]{1,15}_.{1,200}$", description="The `next` of the page before")
]


class MentionChange(BaseModel):
    """What is left out stays as it is. A `correction` of null undoes one."""

    model_config = ConfigDict(extra="forbid", strict=True)
    correction: Verdict | None = None
    handled: bool = False


def _query(view: View, chosen: Selection) -> MentionQuery:
    query = chosen.query("newest")
    return saying(query, terms_saying(view, chosen, chosen.says)) if chosen.says else query


def _page(view: View, query: MentionQuery, after: str | None, limit: int) -> list[Mention]:
    time_ms, _, key = (after or "").partition("_")
    return list(
        view.store.mentions(replace(query, before=(int(time_ms), key) if after else None, limit=limit))
    )


finding = APIRouter()


@finding.get("/search", response_model=schemas.SearchPage)
def search(view: Viewed, chosen: Filtered, limit: Limit = 50, after: After = None) -> Row:
    """A page of mentions, newest first: the posts behind any figure of the same brand and period."""
    query = _query(view, chosen)
    found = _page(view, query, after, limit + 1)
    return {
        "total": view.store.count(query),
        "mentions": list(map(mention_row, found[:limit])),
        "next": f"{found[-2].time_ms}_{found[-2].key}" if len(found) > limit else None,
    }


@finding.get("/mentions", response_model=list[schemas.Mention])
def mentions(view: Viewed, chosen: Filtered, limit: Limit = 50, after: After = None) -> list[Row]:
    """The mentions of `/api/search` alone."""
    return list(map(mention_row, _page(view, _query(view, chosen), after, limit)))


@finding.get("/mentions.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def download(view: Viewed, chosen: Filtered) -> Response:
    """Every match, newest first."""
    chunks = csv_chunks(map(mention_row, every_match(view.store, _query(view, chosen))))
    # The first is read here, while a fault can still be given its status.
    return StreamingResponse(
        chain([next(chunks)], chunks),
        media_type="text/csv",
        headers={"Content-Disposition": 'attachment; filename="mentions.csv"'},
    )


@finding.get("/mentions/{key}", response_model=schemas.Mention, responses={404: {"model": schemas.Error}})
def mention(view: Viewed, key: str) -> Row:
    """One mention."""
    if found := view.store.get(Mention, [key]).get(key):
        return mention_row(found)
    raise HTTPException(404, _NO_SUCH_MENTION)


@finding.get("/complaints", response_model=schemas.Complaints)
def complaints(
    view: Viewed,
    chosen: Period,
    order: Literal["reach", "oldest", "newest"] = "reach",
    handled: Annotated[bool, Query(description="Give those that were marked as handled")] = False,
    limit: Limit = 50,
    offset: Annotated[int, Query(ge=0, le=_MAX_SKIPPED)] = 0,
) -> Row:
    """Complaints that the brand has not replied to. Reach is the author's followers."""
    query = replace(
        chosen.query(order), queue="handled" if handled else "waiting", limit=limit, offset=offset
    )
    return {"total": view.store.count(query), "mentions": list(map(mention_row, view.store.mentions(query)))}


@finding.get("/corrections", response_model=list[schemas.Correction])
def corrections(view: Viewed, chosen: Period, limit: Limit = 50) -> list[Row]:
    """Of the period's posts, the latest correction first."""
    return latest_correction_rows(view.store, chosen, limit)


def correcting_routes(send_command: Callable[[Amend], None]) -> APIRouter:
    router = APIRouter()

    @router.patch(
        "/mentions/{key}", status_code=202, response_class=Response, responses={404: {"model": schemas.Error}}
    )
    def amend_mention(view: Viewed, key: str, change: MentionChange) -> None:
        """Correct a mention or mark it as handled, or undo that. The websocket tells once it has changed."""
        if not find_mention(view.store, key):
            raise HTTPException(404, _NO_SUCH_MENTION)
        send_command(Amend(key, **change.model_dump(exclude_unset=True)))

    return router
