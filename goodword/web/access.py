"""Who may use the wall: checks of the Host, the Origin and the token, in front of every route."""

import base64
import hmac
import os
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from goodword.config.wall import Wall
from goodword.domain.errors import GoodwordError

TOKEN_VARIABLE = "GOODWORD_TOKEN"
READ_TOKEN_VARIABLE = "GOODWORD_READ_TOKEN"
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")
_USUAL_PORTS = (80, 443)
_RESPONSE_HEADERS = {
    # Trusted Types makes the browser refuse to parse any string as markup.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Tokens(NamedTuple):
    full: str | None
    read_only: str | None


def _token(variable: str) -> str | None:
    token = os.environ.get(variable, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise GoodwordError(f"{variable} travels in a header, so it must be printable ASCII")
    return token or None


def tokens_from_environment() -> Tokens:
    tokens = Tokens(_token(TOKEN_VARIABLE), _token(READ_TOKEN_VARIABLE))
    if tokens.read_only and tokens.full in (None, tokens.read_only):
        raise GoodwordError(
            f"{READ_TOKEN_VARIABLE} limits nobody unless {TOKEN_VARIABLE} is set to another value"
        )
    return tokens


def _server_of(url: str) -> tuple[str, int | None]:
    """The host and port, where a scheme's usual port is None. The host is empty if there is none."""
    try:
        parts = urlsplit(url)
        return parts.hostname or "", None if parts.port in _USUAL_PORTS else parts.port
    except ValueError:
        return "", None


def _is_ip_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _is_public(path: str) -> bool:
    """The page holds no data, and has to load before it can ask for the token."""
    return path in ("/", "/healthz") or path.startswith("/page/")


def _same(offered: str, expected: str) -> bool:
    return hmac.compare_digest(offered.encode(), expected.encode())


def _offers(scope: Scope, headers: Headers, token: str) -> bool:
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return _same(bearer.strip(), token)
    # A browser can set no header on a websocket but this one, and proxies log query strings.
    encoded = base64.urlsafe_b64encode(token.encode()).decode().rstrip("=")
    return any(_same(offered, f"bearer.{encoded}") for offered in scope.get("subprotocols", []))


class Guard:
    """ASGI middleware, so that it covers the websocket and any route added later."""

    def __init__(self, app: ASGIApp, settings: Wall, tokens: Tokens, bound_to: str) -> None:
        self._app = app
        self._tokens = tokens
        self._public = _server_of(settings.public_url) if settings.public_url else None
        self._own_hosts = {name.lower() for name in (*_LOOPBACK_NAMES, bound_to, settings.host)}
        self._hosts = self._own_hosts | {name.lower() for name in settings.allowed_hosts}
        self._hosts |= {self._public[0]} if self._public else set()
        # On every interface, or behind a port mapping, we can't know our addresses. Rebinding needs a name.
        self._any_address = ip_address(bound_to).is_unspecified

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
                MutableHeaders(scope=message).setdefault("Cache-Control", "no-store")
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        if refusal and scope["type"] == "websocket":
            # Closing before accepting answers the handshake with 403.
            await send({"type": "websocket.close"})
        else:
            await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host, port = _server_of(f"//{headers.get('host', '')}")
        if host not in self._hosts and not (self._any_address and _is_ip_address(host)):
            return JSONResponse({"detail": "unknown Host: set wall.public_url or wall.allowed_hosts"}, 403)
        if "origin" in headers and _server_of(headers["origin"]) not in ((host, port), self._public):
            return JSONResponse({"detail": "requests from other sites are refused"}, 403)
        full, read_only = self._tokens
        # A proxy on this machine reaches loopback, and brings the world with it.
        if full is None and (host not in self._own_hosts or any(name in headers for name in _PROXY_HEADERS)):
            return JSONResponse({"detail": f"set {TOKEN_VARIABLE} to serve the wall through a proxy"}, 403)
        if _is_public(scope["path"]):
            return None
        may_write = full is None or _offers(scope, headers, full)
        if not may_write and not (read_only and _offers(scope, headers, read_only)):
            detail = f"send the value of {TOKEN_VARIABLE} as a bearer token"
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        if not may_write and scope.get("method", "GET") not in ("GET", "HEAD"):
            return JSONResponse({"detail": "this token is read-only"}, 403)
        scope["state"] = {"read_only": not may_write}
        return None
