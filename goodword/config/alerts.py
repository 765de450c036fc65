"""The `[alerts]` table: when alerts are raised."""

from typing import Annotated

from msgspec import Meta

from goodword.config.section import Section


class Alerts(Section, frozen=True, kw_only=True):
    # How long the detectors wait for a minute's late posts.
    lateness_seconds: Annotated[int, Meta(ge=0, le=3600)] = 30
    page_on_replay: bool = False
    notable_followers: Annotated[int, Meta(ge=1)] = 100_000
    notable_reposts: Annotated[int, Meta(ge=2)] = 50
