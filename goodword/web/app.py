"""Puts the page, the API and the websocket together."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

import prometheus_client
from fastapi import Depends, FastAPI, Request, Response, WebSocket
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.security import HTTPBearer

from goodword.analytics.cache import Cache
from goodword.config import Config
from goodword.domain.commands import Amend, Handle
from goodword.domain.errors import GoodwordError
from goodword.sources.batch import Batch
from goodword.store.base import Store
from goodword.web.api import alert_routes, state
from goodword.web.client import Client
from goodword.web.figures import configured_routes, figures
from goodword.web.hub import Hub
from goodword.web.inbox import inbox_routes
from goodword.web.page_files import page_routes
from goodword.web.parameters import Error
from goodword.web.posts import correcting_routes, finding

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Error, "description": description}
    for status, description in (
        (401, "No token, or a wrong one"),
        (403, "A foreign Host or Origin, or a change with the read-only token"),
        (503, "The store is unavailable"),
    )
}


async def _report_failure(_: Request, error: Exception) -> Response:
    return JSONResponse({"detail": str(error)}, 503, {"Retry-After": "5"})


def create_app(
    store: Store,
    cache: Cache,
    config: Config,
    hub: Hub,
    send_command: Callable[[Handle | Amend], None],
    accept: Callable[[Batch], None],
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # The thread pool's code loads on first use, which would otherwise be the first request.
        await run_in_threadpool(int)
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
    app.state.store, app.state.cache = store, cache
    app.include_router(page_routes())
    for routes in (
        configured_routes(config),
        figures,
        finding,
        correcting_routes(send_command),
        state,
        alert_routes(send_command),
        inbox_routes(accept),
    ):
        # This only tells OpenAPI of the token. The guard is what checks it.
        app.include_router(
            routes, prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))], responses=_REFUSALS
        )

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Whether the server answers. It says nothing of the store, which the wall outlives."""
        return {"status": "ok"}

    @app.get("/metrics", response_class=PlainTextResponse)
    def metrics() -> Response:
        """Metrics in Prometheus's text format."""
        return Response(prometheus_client.generate_latest(), media_type=prometheus_client.CONTENT_TYPE_LATEST)

    @app.websocket("/ws")
    async def live(websocket: WebSocket) -> None:
        # Joined before the handshake ends, so that all that is stored after it reaches the client.
        with hub.joined(Client()) as client:
            await client.serve(websocket)

    return app
