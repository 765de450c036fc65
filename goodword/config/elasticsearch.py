"""The `[elasticsearch]` table."""

from goodword.config.section import Section


class Elasticsearch(Section, frozen=True, kw_only=True):
    url: str | None = None
