"""The store of a cluster: one Elasticsearch index for each kind of record."""

from goodword.store.elastic.store import ElasticStore

__all__ = ["ElasticStore"]
