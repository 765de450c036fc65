"""The monitor's own state."""

from typing import Literal

from typing_extensions import TypedDict

from goodword.analytics.view import View
from goodword.domain.times import iso


class SourceStatus(TypedDict):
    name: str
    state: Literal["reading", "ended", "down"]
    since: str
    replay: bool
    reason: str | None


class Status(TypedDict):
    replay: bool
    newest_post_at: str | None
    period_end: str
    erased_at: str | None
    sources: list[SourceStatus]


def status_row(view: View) -> Status:
    erasure = view.store.last_erasure.one("latest")
    return {
        "replay": view.is_replay,
        "newest_post_at": iso(view.newest_ms) if view.newest_ms else None,
        "period_end": iso(view.end_ms),
        "erased_at": iso(erasure.time_ms) if erasure else None,
        "sources": [
            {
                "name": each.key,
                "state": each.state,
                "since": iso(each.time_ms),
                "replay": each.replay,
                "reason": each.reason,
            }
            for each in view.sources
        ],
    }
