"""The registry of channels. A channel turns a notification into the body and headers of a POST."""

from datetime import tzinfo
from typing import Protocol

from goodword.config.delivery import Route
from goodword.notify.channels.slack import SlackChannel
from goodword.notify.channels.webhook import WebhookChannel
from goodword.notify.notification import Notification


class Channel(Protocol):
    # Used if the settings have no route and its variable is set.
    default_route: Route

    def __init__(self, route: Route) -> None: ...

    def encode(self, notification: Notification, zone: tzinfo) -> tuple[bytes, dict[str, str]]:
        """Return the JSON body and the extra headers of one attempt."""


# By the key of a route that names the URL's variable.
CHANNELS: dict[str, type[Channel]] = {
    "slack_env": SlackChannel,
    "webhook_env": WebhookChannel,
}
