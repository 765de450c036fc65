"""Where mentions and alerts are kept."""

from pathlib import Path

from goodword.config import Config
from goodword.domain.errors import missing_extra
from goodword.store.base import Store
from goodword.store.sqlite import SqliteStore


def open_store(config: Config, create: bool = True) -> Store:
    """Without `create`, a store that does not exist yet is an error."""
    if config.elasticsearch.url:
        with missing_extra("cluster"):
            from goodword.store.elastic import ElasticStore

        return ElasticStore(config.elasticsearch, create)
    return SqliteStore(Path(config.data), create)
