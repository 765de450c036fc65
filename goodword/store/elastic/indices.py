"""The indices of one store: their names, templates and schema version."""

import os

import msgspec
from elasticsearch import BadRequestError

from goodword.config.elasticsearch import Elasticsearch, Prefix
from goodword.domain.errors import GoodwordError
from goodword.domain.mentions import Mention, Tombstone
from goodword.domain.records import Json, Record
from goodword.store.elastic.connection import Connection
from goodword.store.elastic.documents import properties
from goodword.store.migrations import VERSION, check_version

PREFIX = "GOODWORD_ELASTICSEARCH_PREFIX"
# Above Elastic's own templates, in case a prefix matches one of them.
_TEMPLATE_PRIORITY = 500
_SETTINGS = {
    "auto_expand_replicas": "0-1",
    # Only Kibana waits for this: the store refreshes before it searches.
    "refresh_interval": "5s",
    # Otherwise an expired mention's version lingers, and acts as a tombstone for a minute.
    "gc_deletes": "-1",
    # By default, a purge passes over segments that are less than a tenth deleted.
    "merge.policy.expunge_deletes_allowed": 0,
}


def index_prefix(settings: Elasticsearch) -> str:
    try:
        return str(msgspec.convert(os.environ.get(PREFIX) or settings.prefix, Prefix))
    except msgspec.ValidationError as error:
        raise GoodwordError(f"{PREFIX} may have only lower-case letters, digits, _, . and -") from error


class Indices:
    def __init__(self, connection: Connection, settings: Elasticsearch) -> None:
        self._connection = connection
        self._shards = settings.shards
        self._prefix = index_prefix(settings)
        self._known: set[str] = set()
        self.pattern = f"{self._prefix}-*"

    def name(self, collection: str) -> str:
        return f"{self._prefix}-{Mention.collection if collection == Tombstone.collection else collection}"

    def meta(self, collection: str) -> Json | None:
        """An index's `_meta`, if it exists. Raises GoodwordError for one that we must not use."""
        name, get_mapping = self.name(collection), self._connection.client.indices.get_mapping
        for index in self._connection.call(
            lambda: get_mapping(index=name, ignore_unavailable=True)
        ).body.values():
            meta: Json = index["mappings"].get("_meta", {})
            if "goodword_schema" not in meta:
                raise GoodwordError(
                    f"the index {name} was not made by Goodword: set another elasticsearch.prefix"
                )
            check_version(meta["goodword_schema"], f"the index {name}")
            self._known.add(name)
            return meta
        return None

    def exists(self, kind: type[Record]) -> bool:
        return self.name(kind.collection) in self._known or self.meta(kind.collection) is not None

    def ensure(self, kind: type[Record]) -> None:
        """Create an index if need be. It is safe when several processes do that at once."""
        if not self.exists(kind):
            self._connection.call(lambda: self._create(Mention if kind is Tombstone else kind))
            self._known.add(self.name(kind.collection))

    def _create(self, kind: type[Record]) -> None:
        self._put_template(kind)
        try:
            self._connection.client.indices.create(index=self.name(kind.collection))
        except BadRequestError as error:
            if error.error != "resource_already_exists_exception":
                raise

    def _put_template(self, kind: type[Record]) -> None:
        """With a template, an index that is deleted under a running writer comes back with its mapping."""
        name, mappings = self.name(kind.collection), {"dynamic": "strict", "properties": properties(kind)}
        template = {
            "settings": {**_SETTINGS, "number_of_shards": self._shards if kind is Mention else 1},
            "mappings": {"_meta": {"goodword_schema": VERSION}, **mappings},
        }
        self._connection.client.indices.put_index_template(
            name=name, index_patterns=[name], priority=_TEMPLATE_PRIORITY, template=template
        )

    def remap(self, kind: type[Record], **meta: int) -> None:
        """Add this version's fields to an index and to its template."""
        self._connection.call(lambda: self._put_template(kind))
        name, put_mapping = self.name(kind.collection), self._connection.client.indices.put_mapping
        meta["goodword_schema"] = VERSION
        self._connection.call(lambda: put_mapping(index=name, meta=meta, properties=properties(kind)))
