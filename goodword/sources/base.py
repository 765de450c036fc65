"""The base class of every network's client."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from goodword.config import Config
from goodword.domain.posts import Post
from goodword.sources.batch import Checkpoint
from goodword.sources.parsing import RawRow
from goodword.sources.unpacking import Unpacker


class SourceOptions(NamedTuple):
    # As the command gives it, such as `bluesky` or `rss:https://example.org/feed.xml`.
    name: str
    config: Config
    unpacker: Unpacker
    once: bool = False


class Source(ABC):
    # What the network calls some of the brands' own accounts, and what the settings call them.
    aliases: Mapping[str, str] = {}

    def __init__(self, options: SourceOptions) -> None:
        self.name, self.unpacker = options.name, options.unpacker
        self._messages = 0

    @abstractmethod
    def read(self, cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        """Read one connection from `cursor`. It raises if that fails, and returns only if the source ends."""

    def complete(self, post: Post) -> Post:
        """Add to a kept post the fields that cost a request."""
        return post

    def parent_of(self, post: Post) -> list[RawRow]:
        """Fetch the brand's own post that this one replies to, if it can be had."""
        return []

    def rows_in(self, message: str | bytes) -> list[RawRow]:
        self._messages += 1
        text = message if isinstance(message, str) else message.decode(errors="replace")
        return list(self.unpacker.rows(self._messages, text))
