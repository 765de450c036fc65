"""What the formats share."""

import re
from html.parser import HTMLParser
from typing import Any

from goodword.domain.errors import BadRowError

Json = dict[str, Any]
Unpacked = Json | BadRowError | None

_BLOCKS = {"p", "br", "div", "li", "tr", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}
_UNSEEN = {"script", "style"}


class _TextCollector(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden = tag in _UNSEEN
        self.pieces.append("\n" if tag in _BLOCKS else "")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        self.pieces.append("\n" if tag in _BLOCKS else "")

    def handle_data(self, data: str) -> None:
        self.pieces.append("" if self._hidden else data)


def text_of_html(html: str) -> str:
    """Only blocks part the text, since a hashtag or a link may be split over several spans."""
    collector = _TextCollector()
    collector.feed(html)
    collector.close()
    return re.sub(r"\n\s*", "\n", "".join(collector.pieces)).strip()


def paragraphs(*texts: str | None) -> str:
    return "\n".join(filter(None, texts))
