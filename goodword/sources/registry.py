"""The network that a source's name stands for."""

from collections.abc import Callable

from goodword.config import Config
from goodword.domain.errors import GoodwordError
from goodword.sources.base import Source
from goodword.sources.bluesky.client import Bluesky
from goodword.sources.mastodon.client import Mastodon
from goodword.sources.rss.client import Rss
from goodword.sources.x.client import X

_STREAMS: dict[str, Callable[[Config], Source]] = {"bluesky": Bluesky, "mastodon": Mastodon, "x": X}


def open_network(name: str, config: Config, once: bool) -> Source:
    """It checks the settings, and does not connect yet."""
    if name.startswith("rss:"):
        return Rss(name.removeprefix("rss:"), config, once)
    if once:
        raise GoodwordError(f"{name} never ends, so it can't be read with --once")
    return _STREAMS[name](config)
