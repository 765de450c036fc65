"""The registry of networks. A new one is a folder beside this module and a line in `NETWORKS`."""

from pkgutil import resolve_name
from typing import NamedTuple

from goodword.domain.errors import GoodwordError
from goodword.sources.base import Source, SourceOptions
from goodword.sources.bluesky.parser import BlueskyParser
from goodword.sources.mastodon.parser import MastodonParser
from goodword.sources.parsing import Parser
from goodword.sources.x.parser import XParser


class Network(NamedTuple):
    # As module:class, so that reading a file never pays for importing the HTTP and websocket libraries.
    client: str
    # For its JSON, whether that comes live, in a file or by the API.
    parser: type[Parser] | None = None
    # Only a source that polls can be read with --once.
    polls: bool = False

    def open(self, options: SourceOptions) -> Source:
        """Make the client, which checks its settings and does not connect yet."""
        if options.once and not self.polls:
            raise GoodwordError(f"{options.name} never ends, so it can't be read with --once")
        client: type[Source] = resolve_name(f"goodword.sources.{self.client}")
        return client(options)


NETWORKS = {
    "bluesky": Network("bluesky.client:Bluesky", BlueskyParser),
    "mastodon": Network("mastodon.client:Mastodon", MastodonParser),
    "x": Network("x.client:X", XParser),
    "rss:URL": Network("rss.client:Rss", polls=True),
}


def find_network(name: str) -> Network | None:
    scheme, colon, _ = name.partition(":")
    return NETWORKS.get(f"{scheme}:URL" if colon else name)
