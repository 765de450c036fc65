"""Upgrading the indices of an older format, in place.

Each document says which format it has, so a migration that is killed carries on with those that are left.
The mentions' index stays marked until every index is done.
"""

from collections import defaultdict
from collections.abc import Iterator
from time import sleep

import msgspec

from goodword.domain.batching import batched
from goodword.domain.errors import GoodwordError
from goodword.domain.mentions import Mention, Tombstone
from goodword.domain.records import Json, Record
from goodword.store.elastic import writing
from goodword.store.elastic.connection import Connection
from goodword.store.elastic.documents import TIME
from goodword.store.elastic.indices import Indices
from goodword.store.elastic.queries import sorting
from goodword.store.elastic.reading import PAGE_SIZE, Reader
from goodword.store.leases import LAPSE_S
from goodword.store.migrations import VERSION, Upgrade, progress, upgrade_from
from goodword.store.migrations.v2 import RETIRED

_UNFINISHED = "goodword_upgrading_from"
_OLD: list[Json] = [{"exists": {"field": TIME}}, {"bool": {"must_not": {"term": {"format": VERSION}}}}]


class _Migration:
    def __init__(self, connection: Connection, indices: Indices, kinds: dict[str, type[Record]]) -> None:
        self._connection, self._indices, self._kinds = connection, indices, kinds

    def _reader(self, collection: str) -> Reader:
        return Reader(self._connection, self._indices.name(collection))

    def _hits(self, collection: str) -> Iterator[Json]:
        options: Json = {"seq_no_primary_term": True, "source_includes": ["record"]}
        return self._reader(collection).hits(_OLD, sorting("oldest", TIME), **options)

    def _bodies(self, collection: str) -> Iterator[Json]:
        return (msgspec.json.decode(hit["_source"]["record"]) for hit in self._hits(collection))

    def check_unused(self) -> None:
        """An older Goodword that is running renews its lease, and would go on writing the old format."""
        if leases := list(self._bodies("claims")):
            sleep(LAPSE_S)
            if living := [each for each in self._bodies("claims") if each not in leases]:
                raise GoodwordError(
                    f"this store is in use by {living[0]['holder']}, of an older Goodword: "
                    "stop that, so that the store can be upgraded"
                )

    def _rewrite(self, collection: str, hits: list[Json], upgrade: Upgrade) -> None:
        puts, deletions = defaultdict(list), []
        for hit in hits:
            name, body = upgrade(collection, msgspec.json.decode(hit["_source"]["record"])) or (None, None)
            if name != collection:
                deletions.append(writing.expire_action(hit))
            if name:
                record = msgspec.convert(body, self._kinds[name], str_keys=True)
                if name == collection and isinstance(record, Mention):
                    # At the same revision, so that a later change or a tombstone still wins.
                    puts[name].append(
                        writing.put_action(record, version=record.revision, version_type="external_gte")
                    )
                else:
                    puts[name].append(writing.replace_action(record, hit))
        for name, actions in (*puts.items(), (collection, deletions)):
            writing.send(self._connection, self._indices.name(name), actions)

    def run(self, version: int) -> None:
        known = [name for name in self._kinds if name != Tombstone.collection]
        # The retired ones are emptied, since the rights that Goodword asks for can't delete an index.
        present = [name for name in (*known, *RETIRED) if self._indices.meta(name)]
        for name in (name for name in present if name in known):
            self._indices.remap(
                self._kinds[name], **{_UNFINISHED: version} if name == Mention.collection else {}
            )
        upgrade = upgrade_from(version, self._bodies)
        with progress(
            self._indices.pattern, sum(self._reader(name).count(_OLD) for name in present)
        ) as advance:
            for name in present:
                for hits in batched(self._hits(name), PAGE_SIZE):
                    self._rewrite(name, hits, upgrade)
                    advance(len(hits))
        self._indices.remap(Mention)


def migrate(connection: Connection, indices: Indices, kinds: dict[str, type[Record]]) -> None:
    meta = indices.meta(Mention.collection) or {}
    if (version := int(meta.get(_UNFINISHED) or meta.get("goodword_schema", VERSION))) < VERSION:
        migration = _Migration(connection, indices, kinds)
        migration.check_unused()
        migration.run(version)
