"""What a network's connection loop must give."""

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
        """One connection, resumed from `cursor`. It raises when that fails, and returns only for good."""

    def complete(self, post: Post) -> Post:
        """Called for each post that is kept, to add whatever costs a request."""
        return post

    def parent_of(self, post: Post) -> list[RawRow]:
        """The brand's own post that this one answers, if it can be had."""
        return []

    def rows_in(self, message: str | bytes) -> list[RawRow]:
        self._messages += 1
        text = message if isinstance(message, str) else message.decode(errors="replace")
        return list(self.unpacker.rows(self._messages, text))
