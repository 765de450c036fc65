"""The page's views, on a real Elasticsearch."""

import pytest

from goodword.config.elasticsearch import Elasticsearch as Settings
from goodword.store.elastic import ElasticStore
from tests.web.page.contract import PageContract
from tests.web.page.scene import seed


@pytest.fixture(scope="module")
def seeded(elasticsearch):
    with ElasticStore(Settings(url=elasticsearch.address, prefix="page")) as store:
        seed(store)
        yield store


class TestPageOnElasticsearch(PageContract):
    pass
