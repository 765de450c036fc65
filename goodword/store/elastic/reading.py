"""Reads that see every finished write, and fail rather than give part of an answer."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from elasticsearch import NotFoundError

from goodword.domain.errors import UnavailableError
from goodword.domain.records import Json
from goodword.store.elastic.connection import Connection, MissingIndexError, fault
from goodword.store.elastic.documents import document_id

PAGE_SIZE = 2500
# Of buckets, and of hits with no source.
LARGE_PAGE_SIZE = 10_000


class Reader:
    """Reads one index. One that does not exist reads as empty."""

    def __init__(self, connection: Connection, index: str) -> None:
        self._call = connection.call
        self._client = connection.client
        self._index = index

    def by_key(self, keys: Collection[str]) -> Iterator[tuple[str, Json]]:
        """Read the documents that exist. This needs no refresh."""
        listed = list(keys)
        for start in range(0, len(listed), PAGE_SIZE):
            page = listed[start : start + PAGE_SIZE]
            documents = self._call(partial(self._get, page))
            yield from (
                (key, found) for key, found in zip(page, documents, strict=True) if found.get("found")
            )

    def hits(
        self,
        filters: list[Json],
        sort: list[Json],
        limit: int | None = None,
        page_size: int = PAGE_SIZE,
        **options: Any,
    ) -> Iterator[Json]:
        """Search, in an order with no ties. The server keeps nothing between pages: a reader may be slow."""
        self._call(self._refresh)
        while limit is None or limit > 0:
            size = page_size if limit is None else min(limit, page_size)
            answer = self._call(partial(self._search, filters, sort=sort, size=size, **options))
            hits = answer["hits"]["hits"] if answer else []
            yield from hits
            if len(hits) < size:
                return
            options["search_after"] = hits[-1]["sort"]
            limit = None if limit is None else limit - size

    def count(self, filters: list[Json]) -> int:
        self._call(self._refresh)
        answer = self._call(partial(self._search, filters, size=0, track_total_hits=True))
        return int(answer["hits"]["total"]["value"]) if answer else 0

    def greatest(self, field: str) -> int | None:
        answer = self._call(partial(self._search, [], size=0, aggs={"greatest": {"max": {"field": field}}}))
        value = answer["aggregations"]["greatest"]["value"] if answer else None
        return None if value is None else int(value)

    def buckets(self, filters: list[Json], metrics: Json, **sources: Json) -> Iterator[Json]:
        """Give a bucket for each combination of the sources' values, in order."""
        self._call(self._refresh)
        composite = {"size": LARGE_PAGE_SIZE, "sources": [{name: how} for name, how in sources.items()]}
        aggregation = {"composite": composite, "aggs": metrics}
        search = partial(self._search, filters, size=0, aggs={"buckets": aggregation})
        while answer := self._call(search):
            page = answer["aggregations"]["buckets"]
            yield from page["buckets"]
            if len(page["buckets"]) < LARGE_PAGE_SIZE:
                return
            composite["after"] = page["after_key"]

    def _get(self, keys: list[str]) -> list[Json]:
        ids = [document_id(key) for key in keys]
        documents: list[Json] = self._client.mget(
            index=self._index, ids=ids, source_includes=["key", "record", "erased"]
        )["docs"]
        for document in documents:
            if "error" in document:
                # These carry no status. Short of a missing right, the cause is a shard that can't answer.
                refused = document["error"].get("type") == "security_exception"
                error = fault(403 if refused else 503, document["error"])
                if not isinstance(error, MissingIndexError):
                    raise error
        return documents

    def _refresh(self) -> None:
        # A node that is starting may know of no index yet, so only the search can say that there is none.
        _check_shards(self._client.indices.refresh(index=self._index, ignore_unavailable=True).body)

    def _search(self, filters: list[Json], **options: Any) -> Json | None:
        try:
            answer: Json = self._client.search(
                index=self._index,
                query={"bool": {"filter": filters}},
                allow_partial_search_results=False,
                **{"track_total_hits": False, **options},
            ).body
        except NotFoundError as error:
            if error.error == "index_not_found_exception":
                return None
            raise
        _check_shards(answer)
        if answer["_shards"]["successful"] < answer["_shards"]["total"]:
            raise UnavailableError("some of Elasticsearch's shards are not available")
        return answer


def _check_shards(answer: Json) -> None:
    if answer["_shards"]["failed"] or answer.get("timed_out"):
        raise UnavailableError("some of Elasticsearch's shards did not answer")
