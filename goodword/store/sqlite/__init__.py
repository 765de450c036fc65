"""The store of one machine: a SQLite file in the data directory."""

from goodword.store.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
