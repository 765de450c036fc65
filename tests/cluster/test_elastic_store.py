"""The stores' contract, on a real Elasticsearch."""

from collections.abc import Iterator
from functools import partial
from uuid import uuid4

import pytest
from elasticsearch import Elasticsearch as Client
from elasticsearch import helpers

from goodword.config.elasticsearch import Elasticsearch as Settings
from goodword.store.elastic import ElasticStore
from infra.services import Elasticsearch
from tests.store.contract import Reopen, StoreContract

PREFIX = "contract"


class TestElasticStore(StoreContract):
    @pytest.fixture
    def reopen(self, elasticsearch: Elasticsearch) -> Iterator[Reopen]:
        """The tests share their indices, which take far longer to create than to empty."""
        yield partial(ElasticStore, Settings(url=elasticsearch.address, prefix=PREFIX))
        with Client(elasticsearch.address, request_timeout=60) as client:
            client.indices.refresh(index=f"{PREFIX}-*")
            left = helpers.scan(client, index=f"{PREFIX}-*", _source=False)
            helpers.bulk(
                client, ({"_op_type": "delete", "_index": h["_index"], "_id": h["_id"]} for h in left)
            )

    @pytest.fixture
    def create(self, elasticsearch: Elasticsearch) -> Reopen:
        return partial(ElasticStore, Settings(url=elasticsearch.address, prefix=uuid4().hex))
