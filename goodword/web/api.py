"""The routes of alerts, and of the server's own state."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict

from goodword.analytics.results import Row, alert_rows
from goodword.analytics.timeline import incident_period, timeline
from goodword.domain.alerts import Alert
from goodword.pipeline.commands import Handle
from goodword.web import schemas
from goodword.web.overview import status_row
from goodword.web.parameters import Limit, Viewed


class HandlingChange(BaseModel):
    """A flag that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid", strict=True)
    acknowledged: bool | None = None
    muted: bool | None = None


def _find_alert(view: Viewed, alert_id: str) -> Alert:
    if found := view.store.get(Alert, [alert_id]).get(alert_id):
        return found
    raise HTTPException(404, "there is no such alert")


Found = Annotated[Alert, Depends(_find_alert)]

state = APIRouter()


@state.get("/status", response_model=schemas.Status)
def status(view: Viewed) -> Row:
    """The health of the sources, whether this is a replay, and the time of the newest post."""
    return status_row(view)


@state.get("/access", response_model=schemas.Access)
async def access(request: Request) -> Row:
    """What the token that asks may do."""
    return {"read_only": request.state.read_only}


@state.get("/alerts", response_model=list[schemas.Alert])
def alerts(view: Viewed, brand: str | None = None, limit: Limit = 50) -> list[Row]:
    """Unresolved alerts and then resolved ones, each newest first."""
    brands, store = None if brand is None else [brand], view.store
    found = {
        each.key: each
        for only in (True, False)
        for each in store.latest(Alert, limit, brands, unresolved=only)
    }
    return list(alert_rows(store, list(found.values())[:limit]))


def alert_routes(send_command: Callable[[Handle], None]) -> APIRouter:
    router = APIRouter(prefix="/alerts/{alert_id:path}", responses={404: {"model": schemas.Error}})

    @router.get("/timeline", response_model=schemas.Timeline)
    def alert_timeline(view: Viewed, found: Found) -> Row:
        """Its brand's timeline, from before its start until after its end."""
        return timeline(view, found.brand, incident_period(view, found), None)

    @router.get("", response_model=schemas.Alert)
    def alert(view: Viewed, found: Found) -> Row:
        """One alert, with its explanation."""
        return next(alert_rows(view.store, [found]))

    @router.patch("", status_code=202, response_class=Response)
    def handle_alert(found: Found, change: HandlingChange) -> None:
        """Acknowledge or mute an alert, or undo that. The websocket gives the alert once it has changed."""
        send_command(Handle(found.key, change.acknowledged, change.muted))

    return router
