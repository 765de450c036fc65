"""The indices of one store: their names, templates and schema version."""

import os

import msgspec
from elasticsearch import BadRequestError

from goodword.config.elasticsearch import Elasticsearch, Prefix
from goodword.domain.errors import GoodwordError
from goodword.domain.mentions import Mention
from goodword.domain.records import Record
from goodword.store.elastic.connection import Connection, Json
from goodword.store.elastic.documents import properties

SCHEMA_VERSION = 1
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

    def name(self, kind: type[Record]) -> str:
        return f"{self._prefix}-{kind.collection}"

    def exists(self, kind: type[Record]) -> bool:
        """Raises GoodwordError for an index that this version of Goodword must not use."""
        name = self.name(kind)
        if name not in self._known:
            get_mapping = self._connection.client.indices.get_mapping
            found = self._connection.call(lambda: get_mapping(index=name, ignore_unavailable=True))
            for index in found.body.values():
                _check_version(name, index["mappings"].get("_meta", {}).get("goodword_schema"))
                self._known.add(name)
        return name in self._known

    def ensure(self, kind: type[Record]) -> None:
        """Safe when several processes do it at once."""
        if not self.exists(kind):
            self._connection.call(lambda: self._create(kind))
            self._known.add(self.name(kind))

    def _create(self, kind: type[Record]) -> None:
        # Through a template, so that an index deleted under a running writer comes back with its mapping.
        name, indices = self.name(kind), self._connection.client.indices
        indices.put_index_template(
            name=name, index_patterns=[name], priority=_TEMPLATE_PRIORITY, template=self._template(kind)
        )
        try:
            indices.create(index=name)
        except BadRequestError as error:
            if error.error != "resource_already_exists_exception":
                raise

    def _template(self, kind: type[Record]) -> Json:
        return {
            "settings": {**_SETTINGS, "number_of_shards": self._shards if kind is Mention else 1},
            "mappings": {
                "_meta": {"goodword_schema": SCHEMA_VERSION},
                "dynamic": "strict",
                "properties": properties(kind.collection),
            },
        }


def _check_version(name: str, version: int | None) -> None:
    if version is None:
        raise GoodwordError(f"the index {name} was not made by Goodword: set another elasticsearch.prefix")
    if version > SCHEMA_VERSION:
        raise GoodwordError(f"the index {name} was written by a newer Goodword (schema {version}): upgrade")
