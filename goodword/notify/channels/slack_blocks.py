"""Builds Slack blocks within Slack's size limits, in which no text can ping anyone or forge a link.

Escaping alone is not enough, as Slack finds links and bare mentions in mrkdwn. So text is always
`plain_text`, and the only mrkdwn is a link whose label we wrote.
"""

import html
import re
from typing import Any
from urllib.parse import quote, urlsplit

Block = dict[str, Any]

MAX_BLOCKS = 50
_SECTION_LENGTH = 3000
_HEADER_LENGTH = 150
_NOTIFICATION_LENGTH = 300
_MAX_URL_LENGTH = 2000
# Control characters, and those that reverse the direction of the text after them.
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)


def _line(text: str, length: int) -> str:
    """Escape the text and cut it to one line of `length` UTF-16 units, the stricter way to count."""
    line = _escaped(" ".join(_INVISIBLE.sub(" ", text).split()))
    units = line.encode("utf-16-le", "replace")
    if len(units) <= 2 * length:
        return units.decode("utf-16-le")
    return re.sub(r"&\w*$", "", units[: 2 * (length - 1)].decode("utf-16-le", "ignore")) + "…"


def _plain(text: str) -> Block:
    # Slack refuses empty text.
    return {"type": "plain_text", "emoji": False, "text": text or "…"}


def header(text: str) -> Block:
    return {"type": "header", "text": _plain(_line(text, _HEADER_LENGTH))}


def section(*lines: str) -> Block:
    """Build a section from the non-empty lines. They share its room, so none pushes out another."""
    kept = [line for line in lines if line]
    text = "\n".join(_line(line, _SECTION_LENGTH // len(kept) - 1) for line in kept)
    return {"type": "section", "text": _plain(text)}


def footnote(text: str, url: str | None = None, label: str = "") -> Block:
    """Build a context block with a link. `{host}` in the label shows where the link really leads."""
    elements = [_plain(_line(text, _NOTIFICATION_LENGTH))]
    if url and (host := _host(url)):
        target = _escaped(quote(url, safe="%/:?#[]@!$&'()*+,;="))
        if len(target) <= _MAX_URL_LENGTH:
            link = f"<{target}|{label.format(host=host)}>"
            elements.append({"type": "mrkdwn", "verbatim": True, "text": link})
    return {"type": "context", "elements": elements}


def _host(url: str) -> str | None:
    """Return the host of a plain http or https URL, or else None."""
    if not re.match(r"https?://[\w.:\[\]-]{1,260}([/?#]|\Z)", url, re.ASCII | re.IGNORECASE):
        return None
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None


def message(title: str, blocks: list[Block]) -> Block:
    # Notifications show `text`, which has no plain form. A word joiner breaks up mentions and addresses.
    notification = re.sub(r"(@|:(?=\S)|\.(?=[^\W\d]))", "\\1\u2060", title)
    return {
        "text": _line(notification, _NOTIFICATION_LENGTH),
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
        "blocks": [header(title), *blocks],
    }
