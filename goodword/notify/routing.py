"""The destinations, with their secrets from the environment, and which news each one asked for."""

import base64
import os
import re
from dataclasses import dataclass, field

from goodword.config import Config
from goodword.config.delivery import Route
from goodword.domain.alerts import Notice
from goodword.domain.errors import GoodwordError

DEFAULT_ROUTES = (
    Route(slack_env="GOODWORD_SLACK_WEBHOOK"),
    Route(webhook_env="GOODWORD_WEBHOOK_URL", secret_env="GOODWORD_WEBHOOK_SECRET"),
)


@dataclass(frozen=True)
class Destination:
    # The variable that holds the URL. It is safe to log and store, and outlasts a change of URL.
    name: str
    routes: tuple[Route, ...]
    url: str = field(repr=False)
    # None for Slack.
    signing_key: bytes | None = field(repr=False)

    def wants(self, notice: Notice, config: Config) -> bool:
        alert = notice.alert
        if alert is None:
            # A silent source blinds every brand, so neither brand nor severity narrows this.
            return any("source_down" in route.kinds for route in self.routes)
        competitor = config.brand(alert.brand).competitor
        return any(
            alert.kind in route.kinds
            and (alert.severity == "critical" or route.min_severity == "warning")
            and (_names(route, alert.brand) if route.brands else route.competitors or not competitor)
            for route in self.routes
        )

    def wants_digest(self, brand: str | None = None) -> bool:
        """Whether it hears the digest at all, or one brand's part of it."""
        return any(
            "digest" in route.kinds and (brand is None or not route.brands or _names(route, brand))
            for route in self.routes
        )


def _names(route: Route, brand: str) -> bool:
    return brand.casefold() in map(str.casefold, route.brands)


def destinations(config: Config) -> list[Destination]:
    """Routes to the same variable make one destination, which hears each piece of news once."""
    routes = config.delivery.routes or [r for r in DEFAULT_ROUTES if os.environ.get(r.url_env, "").strip()]
    known = {brand.casefold() for brand in config.brands}
    by_name: dict[str, list[Route]] = {}
    for route in routes:
        if unknown := [brand for brand in route.brands if brand.casefold() not in known]:
            raise GoodwordError(
                f"the route to {route.url_env} names the unknown brand {unknown[0]!r}: "
                f"the brands are {', '.join(config.brands) or 'not yet set, in [brands] or by --brand'}"
            )
        by_name.setdefault(route.url_env, []).append(route)
    return [_destination(name, routes) for name, routes in by_name.items()]


def _destination(name: str, routes: list[Route]) -> Destination:
    secret_env, *others = {route.secret_env for route in routes}
    if others:
        raise GoodwordError(f"the routes to {name} must all be to Slack, or all have the same secret_env")
    return Destination(name, tuple(routes), _url(name), _signing_key(secret_env) if secret_env else None)


def _secret(variable: str) -> str:
    if secret := os.environ.get(variable, "").strip():
        return secret
    raise GoodwordError(f"delivery needs the environment variable {variable}, which is not set")


def _url(variable: str) -> str:
    import httpx  # Slow to import, and a monitor with no destination never needs it.

    text = _secret(variable)
    try:
        url = httpx.URL(text)
        plain_host = re.fullmatch(rb"[\w.:-]+", url.raw_host)
        usable = url.scheme in ("http", "https") and plain_host and (url.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        usable = False
    # Outside the handler, as the parser's error may quote the URL.
    if not usable:
        raise GoodwordError(
            f"the environment variable {variable} should hold a URL that starts with https://"
        )
    return text


def _signing_key(variable: str) -> bytes:
    """Standard Webhooks spells a key as `whsec_` and base64. Any other text is itself the key."""
    secret = _secret(variable)
    if not secret.startswith("whsec_"):
        return os.fsencode(secret)
    encoded = secret.removeprefix("whsec_")
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if not key:
        raise GoodwordError(f"the environment variable {variable} should hold base64 after whsec_")
    return key
