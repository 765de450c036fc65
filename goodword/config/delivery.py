"""The `[delivery]` table: which notifications go where."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta

from goodword.config.section import Section
from goodword.domain.alerts import Kind, Severity

Topic = Kind | Literal["source_down", "digest"]
# Capitals only, so that a secret pasted here by mistake is refused before any message can repeat it.
Variable = Annotated[str, Meta(pattern=r"^[A-Z_][A-Z0-9_]*$")]


class Route(Section, frozen=True, kw_only=True):
    # Names of environment variables, and never the secrets themselves.
    slack_env: Variable | None = None
    webhook_env: Variable | None = None
    secret_env: Variable | None = None
    # By default, every brand. To name a competitor here is to ask for its alerts.
    brands: tuple[str, ...] = ()
    competitors: bool = False
    kinds: tuple[Topic, ...] = ("negative_spike", "reputation_dip", "notable_post", "source_down", "digest")
    min_severity: Severity = "warning"

    def __post_init__(self) -> None:
        if bool(self.slack_env) == bool(self.webhook_env) or bool(self.webhook_env) != bool(self.secret_env):
            raise ValueError("a route needs either slack_env, or webhook_env and secret_env")

    @property
    def url_env(self) -> str:
        return self.slack_env or self.webhook_env or ""


class Delivery(Section, frozen=True, kw_only=True):
    routes: tuple[Route, ...] = ()
    digest_at: Annotated[str, Meta(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")] | None = None
    # For `digest_at`, and for the times in Slack messages.
    time_zone: str = "UTC"

    def __post_init__(self) -> None:
        try:
            self.zone()
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"time_zone {self.time_zone!r} is not a name like 'Europe/London'") from None

    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)
