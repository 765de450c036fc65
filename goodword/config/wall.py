"""The `[wall]` table."""

from goodword.config.section import Section


class Wall(Section, frozen=True, kw_only=True):
    host: str = "127.0.0.1"
    port: int = 8377
    public_url: str | None = None
