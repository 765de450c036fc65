"""The routes that find posts, and that correct them."""

from collections.abc import Callable
from itertools import chain
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict
from typing_extensions import TypedDict

from goodword.analytics.mentions import CorrectionRow, MentionRow, correction_rows, mention_row, mention_rows
from goodword.analytics.selection import Selection
from goodword.domain.commands import Amend
from goodword.domain.mentions import Mention, Verdict
from goodword.exports.spreadsheets import csv_chunks
from goodword.store.filters import Is
from goodword.web.parameters import NOT_FOUND, Chosen, Limit, Viewed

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


class Complaints(TypedDict):
    total: int
    mentions: list[MentionRow]


class SearchPage(Complaints):
    next: str | None


def _page(chosen: Selection, after: str | None, limit: int) -> list[Mention]:
    time_ms, _, key = (after or "").partition("_")
    return list(
        chosen.store.mentions(chosen.filter, "newest", limit, after=(int(time_ms), key) if after else None)
    )


finding = APIRouter()


@finding.get("/search")
def search(chosen: Chosen, limit: Limit = 50, after: After = None) -> SearchPage:
    """A page of mentions, newest first: the posts behind any figure with the same parameters."""
    found = _page(chosen, after, limit + 1)
    return {
        "total": chosen.store.count(chosen.filter),
        "mentions": list(mention_rows(chosen.view.brands, found[:limit])),
        "next": f"{found[-2].time_ms}_{found[-2].key}" if len(found) > limit else None,
    }


@finding.get("/mentions")
def mentions(chosen: Chosen, limit: Limit = 50, after: After = None) -> list[MentionRow]:
    """The mentions of `/api/search` alone."""
    return list(mention_rows(chosen.view.brands, _page(chosen, after, limit)))


@finding.get("/mentions.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def download(chosen: Chosen) -> Response:
    """Every match, newest first."""
    chunks = csv_chunks(
        mention_rows(chosen.view.brands, chain.from_iterable(chosen.store.pages(chosen.filter, "newest")))
    )
    # The first is read here, while a fault can still be given its status.
    return StreamingResponse(
        chain([next(chunks)], chunks),
        media_type="text/csv",
        headers={"Content-Disposition": 'attachment; filename="mentions.csv"'},
    )


@finding.get("/mentions/{key}", responses=NOT_FOUND)
def mention(view: Viewed, key: str) -> MentionRow:
    """One mention."""
    if (found := view.store.get(Mention, [key]).get(key)) and not found.excluded:
        return mention_row(view.brands, found)
    raise HTTPException(404, _NO_SUCH_MENTION)


@finding.get("/complaints")
def complaints(
    chosen: Chosen,
    order: Literal["reach", "oldest", "newest"] = "reach",
    handled: Annotated[bool, Query(description="Give those that were marked as handled")] = False,
    limit: Limit = 50,
    offset: Annotated[int, Query(ge=0, le=_MAX_SKIPPED)] = 0,
) -> Complaints:
    """Complaints that the brand has not replied to. Reach is the author's followers."""
    queued = chosen.filter & Is("queue", "handled" if handled else "waiting")
    found = chosen.store.mentions(queued, order, limit, offset=offset)
    return {"total": chosen.store.count(queued), "mentions": list(mention_rows(chosen.view.brands, found))}


@finding.get("/corrections")
def corrections(chosen: Chosen, limit: Limit = 50) -> list[CorrectionRow]:
    """Of the period's posts, the latest correction first."""
    return list(correction_rows(chosen, limit))


def correcting_routes(send_command: Callable[[Amend], None]) -> APIRouter:
    router = APIRouter()

    @router.patch("/mentions/{key}", status_code=202, response_class=Response, responses=NOT_FOUND)
    def amend_mention(view: Viewed, key: str, change: MentionChange) -> None:
        """Correct a mention or mark it as handled, or undo that. The websocket tells once it has changed."""
        if not view.store.get(Mention, [key]):
            raise HTTPException(404, _NO_SUCH_MENTION)
        send_command(Amend(key, **change.model_dump(exclude_unset=True)))

    return router
