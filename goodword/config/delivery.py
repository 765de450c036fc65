"""The `[delivery]` table."""

from goodword.config.section import Section


class Delivery(Section, frozen=True, kw_only=True):
    pass
