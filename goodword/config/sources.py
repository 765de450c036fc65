"""The `[bluesky]`, `[mastodon]`, `[x]` and `[rss]` tables."""

from typing import Annotated

from msgspec import Meta

from goodword.config.section import Section

WebAddress = Annotated[str, Meta(pattern=r"^https?://[^\s/@]+(/\S*)?$")]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Dollars = Annotated[float, Meta(ge=0, le=1e9)]


class Bluesky(Section, frozen=True, kw_only=True):
    url: Annotated[str, Meta(pattern=r"^wss?://\S+$")] = "wss://jetstream2.us-east.bsky.network/subscribe"
    # For handles, followers and the brands' older posts.
    api: WebAddress = "https://public.api.bsky.app"
    silence_seconds: Seconds = 60


class Mastodon(Section, frozen=True, kw_only=True):
    # It has no default, so that a token can't go to a server that did not issue it.
    server: WebAddress | None = None
    silence_seconds: Seconds = 600


class X(Section, frozen=True, kw_only=True):
    api: WebAddress = "https://api.x.com"
    monthly_dollars: Annotated[float, Meta(gt=0, le=1e9)] = 25
    dollars_a_post: Dollars = 0.005
    dollars_a_user: Dollars = 0.01
    # X sends a blank line every 20 s.
    silence_seconds: Seconds = 30


class Rss(Section, frozen=True, kw_only=True):
    poll_seconds: Seconds = 300
