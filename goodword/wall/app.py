"""Puts the page, the API and the websocket together."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

import prometheus_client
from fastapi import Depends, FastAPI, Request, Response, WebSocket
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from goodword.config import Config
from goodword.controls import Handle
from goodword.errors import GoodwordError, UnavailableError
from goodword.sources.batch import Batch
from goodword.store.base import Store
from goodword.wall.answers import answer_routes
from goodword.wall.api import alert_routes, brand_routes
from goodword.wall.client import Client
from goodword.wall.hub import Hub
from goodword.wall.inbox import inbox_routes

_PAGE = Path(__file__).with_name("page")


async def _report_failure(_: Request, error: Exception) -> Response:
    if isinstance(error, UnavailableError):
        return JSONResponse({"detail": str(error)}, 503, {"Retry-After": "5"})
    return JSONResponse({"detail": str(error)}, 500)


def create_app(
    store: Store,
    config: Config,
    hub: Hub,
    send_control: Callable[[Handle], None],
    accept: Callable[[Batch], None],
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        relay = asyncio.create_task(hub.run())
        yield
        relay.cancel()

    app = FastAPI(
        title="Goodword",
        version=version("goodword"),
        openapi_url="/api/openapi.json",
        # Both of these pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        exception_handlers={GoodwordError: _report_failure},
    )
    for routes in (
        brand_routes(store, config),
        answer_routes(store, config),
        alert_routes(store, send_control),
        inbox_routes(accept),
    ):
        # This only tells OpenAPI of the token. The guard is what checks it.
        app.include_router(routes, prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))])
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html")

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Whether the server answers. It says nothing of the store, which the wall outlives."""
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response)
    def metrics() -> Response:
        """Metrics in Prometheus's text format."""
        return Response(prometheus_client.generate_latest(), media_type=prometheus_client.CONTENT_TYPE_LATEST)

    @app.websocket("/ws")
    async def live(websocket: WebSocket) -> None:
        # Joined before the handshake ends, so that all that is stored after it reaches the client.
        with hub.joined(Client()) as client:
            await client.serve(websocket)

    return app
