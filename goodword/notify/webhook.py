"""Signs a generic webhook as Standard Webhooks lays down."""

import base64
import hmac


def signed_headers(key: bytes, message_id: str, body: bytes, now_s: int) -> dict[str, str]:
    """The time is that of the attempt, so that a receiver's check against replays passes a late retry."""
    signature = hmac.digest(key, f"{message_id}.{now_s}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(now_s),
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
