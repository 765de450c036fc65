"""The types, limits and helpers that every parser shares."""

import re
from abc import ABC, abstractmethod
from html.parser import HTMLParser
from typing import Any

import msgspec

from goodword.domain.errors import BadRowError

Json = dict[str, Any]
Unpacked = Json | BadRowError | None
# A line number, the text as it was read, and what it holds.
RawRow = tuple[int, str, Unpacked]

MAX_LINE_CHARACTERS = 2_000_000
MAX_TEXT_CHARACTERS = 50_000
_BLOCK_TAGS = {"p", "br", "div", "li", "tr", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}
_HIDDEN_TAGS = {"script", "style"}


class Parser(ABC):
    """A parser of one network's JSON. Each source has its own instance, so it may keep state."""

    @abstractmethod
    def rows(self, value: Json) -> list[Json] | None:
        """Convert a value to rows in our own form, or return None if it is not this network's."""

    def forget(self, post_id: str) -> None:  # noqa: B027 (most parsers keep no state)
        """Drop whatever is cached of a post."""


def decode_json_row(line: str | bytes) -> dict[str, object]:
    try:
        return msgspec.json.decode(line, type=dict[str, object])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadRowError(f"not a JSON object: {error}") from error


class _TextCollector(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden = tag in _HIDDEN_TAGS
        self.pieces.append("\n" if tag in _BLOCK_TAGS else "")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        self.pieces.append("\n" if tag in _BLOCK_TAGS else "")

    def handle_data(self, data: str) -> None:
        self.pieces.append("" if self._hidden else data)


def text_of_html(html: str) -> str:
    """Extract the text of HTML. Only block tags break it, since a hashtag or link may cover several spans."""
    collector = _TextCollector()
    collector.feed(html)
    collector.close()
    return re.sub(r"\n\s*", "\n", "".join(collector.pieces)).strip()


def paragraphs(*texts: str | None) -> str:
    return "\n".join(filter(None, texts))


def deletion_row(network: str, post_id: str) -> Json:
    return {"network": network, "id": post_id, "deleted": "post"}
