"""The routes under /api. They are plain functions, which FastAPI runs off the event loop."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict

from goodword.alerts.records import Alert
from goodword.config import Config
from goodword.controls import Handle
from goodword.records import Label, account
from goodword.store.base import MentionQuery, Store
from goodword.times import to_ms
from goodword.views import Row, alert_rows, mention_row
from goodword.wall.advocates import AdvocateCache
from goodword.wall.overview import brand_overviews, status_row

Limit = Annotated[int, Query(ge=1, le=1000)]
# Only tells OpenAPI of the token. The guard is what checks it.
_BEARER = Depends(HTTPBearer(auto_error=False))


class HandlingChange(BaseModel):
    """A flag that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid", strict=True)
    acknowledged: bool | None = None
    muted: bool | None = None


def _ms(moment: datetime | None) -> int | None:
    return None if moment is None else to_ms(moment.replace(tzinfo=moment.tzinfo or UTC))


def brand_routes(store: Store, config: Config) -> APIRouter:
    router = APIRouter(dependencies=[_BEARER])
    advocate_cache = AdvocateCache(store)

    @router.get("/brands")
    def brands() -> list[Row]:
        """Every configured or mentioned brand, with its score, counts and trend."""
        return brand_overviews(store, config)

    @router.get("/mentions")
    def mentions(
        brand: str | None = None,
        label: Label | None = None,
        author: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: Limit = 50,
    ) -> list[Row]:
        """Mentions, newest first. `until` is the first moment left out, and a time with no zone is in UTC."""
        query = MentionQuery(
            brand=brand,
            label=label,
            person=account(author) if author else None,
            since_ms=_ms(since),
            until_ms=_ms(until),
            order="newest",
            limit=limit,
        )
        return [mention_row(mention) for mention in store.mentions(query)]

    @router.get("/advocates")
    def advocates(brand: str | None = None, limit: Limit = 50) -> list[Row]:
        """Authors by their advocate score, best first."""
        return advocate_cache.rows(brand, limit)

    @router.get("/status")
    def status() -> Row:
        """The health of the sources, whether this is a replay, and the time of the newest post."""
        return status_row(store)

    return router


def alert_routes(store: Store, send_control: Callable[[Handle], None]) -> APIRouter:
    router = APIRouter(prefix="/alerts", dependencies=[_BEARER])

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
