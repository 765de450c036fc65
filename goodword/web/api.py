"""The routes of alerts, and of the server's own state."""

from collections.abc import Callable
from itertools import chain
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict
from typing_extensions import TypedDict

from goodword.analytics.alerts import AlertRow, alert_rows
from goodword.analytics.status import Status, status_row
from goodword.analytics.timeline import Timeline, incident_timeline
from goodword.domain.alerts import Alert
from goodword.domain.commands import Handle
from goodword.web.parameters import NOT_FOUND, Limit, Viewed


class Access(TypedDict):
    read_only: bool


class HandlingChange(BaseModel):
    """A flag that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid", strict=True)
    acknowledged: bool | None = None
    muted: bool | None = None


def _find_alert(view: Viewed, alert_id: str) -> Alert:
    if found := view.store.alerts.one(alert_id):
        return found
    raise HTTPException(404, "there is no such alert")


Found = Annotated[Alert, Depends(_find_alert)]

state = APIRouter()


@state.get("/status")
def status(view: Viewed) -> Status:
    """The health of the sources, whether this is a replay, and the time of the newest post."""
    return status_row(view)


@state.get("/access")
async def access(request: Request) -> Access:
    """What the token that asks may do."""
    return {"read_only": request.state.read_only}


@state.get("/alerts")
def alerts(view: Viewed, brand: str | None = None, limit: Limit = 50) -> list[AlertRow]:
    """Unresolved alerts and then resolved ones, each newest first."""
    brand = brand and (view.brands.find(brand) or brand)
    latest = (view.store.alerts.latest(limit, brand, unresolved=only) for only in (True, False))
    return list(alert_rows(view, list({each.key: each for each in chain(*latest)}.values())[:limit]))


def alert_routes(send_command: Callable[[Handle], None]) -> APIRouter:
    router = APIRouter(prefix="/alerts/{alert_id:path}", responses=NOT_FOUND)

    @router.get("/timeline")
    def alert_timeline(view: Viewed, found: Found) -> Timeline:
        """Its brand's timeline, from before its start until after its end."""
        return incident_timeline(view, found)

    @router.get("")
    def alert(view: Viewed, found: Found) -> AlertRow:
        """One alert, with its explanation."""
        return next(alert_rows(view, [found]))

    @router.patch("", status_code=202, response_class=Response)
    def handle_alert(found: Found, change: HandlingChange) -> None:
        """Acknowledge or mute an alert, or undo that. The websocket gives the alert once it has changed."""
        send_command(Handle(found.key, change.acknowledged, change.muted))

    return router
