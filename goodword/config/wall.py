"""The `[wall]` table: where the wall listens, and the host names that it accepts."""

from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta

from goodword.config.section import Section


def _is_host(text: str) -> bool:
    """Check for a name or IP address with no scheme or port. IPv6 addresses have at least two colons."""
    return bool(text) and text.count(":") != 1 and all(c.isalnum() or c in ".-_:" for c in text)


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        has_server = _is_host(parts.hostname or "") and parts.port != 0
    except ValueError:
        return False
    # Links are made by appending to it, and are posted for others to see.
    return has_server and parts.scheme in ("http", "https") and not any(c in "?#@|<> \t\n" for c in text)


class Wall(Section, frozen=True, kw_only=True):
    host: str = "127.0.0.1"
    # 0 picks a free port.
    port: Annotated[int, Meta(ge=0, le=65535)] = 8377
    # Where people reach the wall, for the links in alerts.
    public_url: str | None = None
    # Further names that requests may use, such as the wall's name inside a container network.
    allowed_hosts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for host in (self.host, *self.allowed_hosts):
            if not _is_host(host):
                raise ValueError(f"{host!r} should be a host name or IP address, with no scheme or port")
        if self.public_url is not None and not _is_web_address(self.public_url):
            raise ValueError("public_url should look like https://wall.example.com")
