"""The generic webhook channel: the notification itself, signed as Standard Webhooks lays down."""

import base64
import hmac
import os
import time
from datetime import tzinfo

import msgspec

from goodword.config.delivery import Route
from goodword.domain.errors import GoodwordError
from goodword.notify.environment import read_secret
from goodword.notify.notification import Notification


class WebhookChannel:
    default_route = Route(webhook_env="GOODWORD_WEBHOOK_URL", secret_env="GOODWORD_WEBHOOK_SECRET")

    def __init__(self, route: Route) -> None:
        assert route.secret_env
        self._key = _signing_key(route.secret_env)

    def encode(self, notification: Notification, zone: tzinfo) -> tuple[bytes, dict[str, str]]:
        # The time is the attempt's, so that a receiver's check against replays passes a late retry.
        body, now_s = msgspec.json.encode(notification), int(time.time())
        signature = hmac.digest(self._key, f"{notification.id}.{now_s}.".encode() + body, "sha256")
        return body, {
            "webhook-id": notification.id,
            "webhook-timestamp": str(now_s),
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }


def _signing_key(variable: str) -> bytes:
    """Read the key: base64 after `whsec_`, as Standard Webhooks spells it, or else the text itself."""
    secret = read_secret(variable)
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
