"""Builds the destinations from the routes, and decides which notices each one gets."""

import os
from dataclasses import dataclass, field

from goodword.config import Config
from goodword.config.delivery import Route
from goodword.domain.alerts import Notice
from goodword.domain.errors import GoodwordError
from goodword.notify.channels import CHANNELS, Channel
from goodword.notify.environment import read_url

DEFAULT_ROUTES = tuple(channel.default_route for channel in CHANNELS.values())


@dataclass(frozen=True)
class Destination:
    # The variable that holds the URL. It is safe to log and store, and outlasts a change of URL.
    name: str
    routes: tuple[Route, ...]
    url: str = field(repr=False)
    channel: Channel

    def wants(self, notice: Notice, config: Config) -> bool:
        alert = notice.alert
        if alert is None:
            # A source that is down affects every brand, so neither brand nor severity narrows this.
            return any("source_down" in route.kinds for route in self.routes)
        name = config.brand_name(alert.brand)
        return any(
            alert.kind in route.kinds
            and (alert.severity == "critical" or route.min_severity == "warning")
            and (
                _has_brand(route, name)
                if route.brands
                else route.competitors or not config.brand(name).competitor
            )
            for route in self.routes
        )

    def wants_digest(self, brand: str | None = None) -> bool:
        """Return whether the destination gets the digest at all, or one brand's part of it."""
        return any(
            "digest" in route.kinds and (brand is None or not route.brands or _has_brand(route, brand))
            for route in self.routes
        )


def _has_brand(route: Route, brand: str) -> bool:
    return brand.casefold() in map(str.casefold, route.brands)


def destinations(config: Config) -> list[Destination]:
    """Build the destinations. Routes to one variable make one, which gets each notification once."""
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
    (key, _), *others = {(key, r.secret_env) for r in routes for key in CHANNELS if getattr(r, key)}
    if others:
        raise GoodwordError(f"the routes to {name} must all be to Slack, or all have the same secret_env")
    return Destination(name, tuple(routes), read_url(name), CHANNELS[key](routes[0]))
