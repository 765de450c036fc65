"""What the store keeps about the delivery of notices."""

from typing import Literal

from goodword.domain.alerts import Change
from goodword.domain.records import Record

DeliveryOutcome = Literal["sent", "skipped", "refused"]


class Receipt(Record, frozen=True, kw_only=True):
    """One destination is done with one notification."""

    collection = "receipts"
    indexed = ("thread",)
    # A digest of the destination and of the incident or source.
    thread: str = ""
    outcome: DeliveryOutcome
    change: Change | None = None


class Subscription(Record, frozen=True, kw_only=True):
    """The destination named by `key` has been configured, or has not been, since `time_ms`."""

    collection = "subscriptions"
    active: bool
