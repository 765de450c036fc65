"""What a network's connection loop must give."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping

from goodword.domain.posts import Post
from goodword.sources.files.layouts import RawRow, json_rows
from goodword.sources.files.unpacking import Unpacker
from goodword.sources.source_batch import Checkpoint


class Source(ABC):
    name: str
    # What the network calls some of the brands' own accounts, and what the settings call them.
    aliases: Mapping[str, str] = {}

    def __init__(self) -> None:
        self._unpack = Unpacker()
        self._messages = 0

    @abstractmethod
    def read(self, cursor: str | None) -> Iterator[RawRow | Checkpoint]:
        """One connection, resumed from `cursor`. It raises when that fails, and returns only for good."""

    def complete(self, post: Post) -> Post:
        """Called for each post that is kept, to add whatever costs a request."""
        return post

    def pass_over(self, post: Post) -> None:  # noqa: B027 (most sources have nothing to do)
        """Called for each post that is not kept."""

    def parent_of(self, post: Post) -> list[RawRow]:
        """The brand's own post that this one answers, if it can be had."""
        return []

    def rows_in(self, message: str | bytes) -> list[RawRow]:
        self._messages += 1
        text = message if isinstance(message, str) else message.decode(errors="replace")
        return list(json_rows([(self._messages, text)], self._unpack))
