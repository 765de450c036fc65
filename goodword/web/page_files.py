"""Serves the page's files so that a browser asks for them all at once, and only once."""

from pathlib import Path
from string import Template

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse

from goodword.domain.identities import digest

_FOLDER = Path(__file__).with_name("page")
# In the order of the cascade.
_STYLES = ("tokens", "base", "shell", "charts", "posts", "overview", "kiosk", "brand", "details")
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FOR_GOOD = {"Cache-Control": "max-age=31536000, immutable"}


def page_routes() -> APIRouter:
    modules = sorted(path.relative_to(_FOLDER).as_posix() for path in _FOLDER.rglob("*.js"))
    files = {name: (_FOLDER / name).read_bytes() for name in (*modules, "icon.svg")}
    files["styles.css"] = b"".join((_FOLDER / f"styles/{name}.css").read_bytes() for name in _STYLES)
    # Any change gives every file a new address, so no browser can mix two versions.
    folder = f"page/{digest(files)}"
    preloads = "".join(f'<link rel="modulepreload" href="{folder}/{name}">' for name in modules)
    index = Template((_FOLDER / "index.html").read_text("utf-8")).substitute(folder=folder, preloads=preloads)
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    async def page() -> Response:
        return HTMLResponse(index)

    @router.get(f"/{folder}/{{name:path}}")
    async def file(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name], headers=_FOR_GOOD, media_type=_TYPES[Path(name).suffix])

    return router
