"""The routes of the wall's brands and alerts. FastAPI runs such plain functions off the event loop."""

from collections.abc import Callable

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, ConfigDict

from goodword.alerts.records import Alert
from goodword.config import Config
from goodword.controls import Handle
from goodword.store.base import Store
from goodword.views import Row, alert_rows
from goodword.wall.answers import Limit
from goodword.wall.overview import brand_overviews, status_row


class HandlingChange(BaseModel):
    """A flag that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid", strict=True)
    acknowledged: bool | None = None
    muted: bool | None = None


def brand_routes(store: Store, config: Config) -> APIRouter:
    router = APIRouter()

    @router.get("/brands")
    def brands() -> list[Row]:
        """Every configured or mentioned brand, with its score, counts and trend."""
        return brand_overviews(store, config)

    @router.get("/status")
    def status() -> Row:
        """The health of the sources, whether this is a replay, and the time of the newest post."""
        return status_row(store)

    return router


def alert_routes(store: Store, send_control: Callable[[Handle], None]) -> APIRouter:
    router = APIRouter(prefix="/alerts")

    def find(alert_id: str) -> Alert:
        if found := store.get(Alert, [alert_id]).get(alert_id):
            return found
        raise HTTPException(404, "there is no such alert")

    @router.get("")
    def alerts(brand: str | None = None, limit: Limit = 50) -> list[Row]:
        """Unresolved alerts and then resolved ones, each newest first."""
        stored = store.scan(Alert, None if brand is None else [brand])
        ranked = sorted(stored, key=lambda alert: (alert.state == "resolved", -alert.time_ms))
        return list(alert_rows(store, ranked[:limit]))

    @router.get("/{alert_id:path}")
    def alert(alert_id: str) -> Row:
        """One alert, with its explanation."""
        return next(alert_rows(store, [find(alert_id)]))

    @router.patch("/{alert_id:path}", status_code=202, response_class=Response)
    def handle_alert(alert_id: str, change: HandlingChange) -> None:
        """Acknowledge or mute an alert, or undo that. The websocket gives the alert once it has changed."""
        send_control(Handle(find(alert_id).key, change.acknowledged, change.muted))

    return router
