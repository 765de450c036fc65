"""The `[triton]` table."""

from goodword.config.section import Section


class Triton(Section, frozen=True, kw_only=True):
    address: str | None = None
