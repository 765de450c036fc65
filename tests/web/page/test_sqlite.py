"""The page's views, on SQLite."""

import pytest

from goodword.store.sqlite import SqliteStore
from tests.web.page.contract import PageContract
from tests.web.page.scene import seed

# One worker, so that they share one browser.
pytestmark = pytest.mark.xdist_group("page")


@pytest.fixture(scope="module")
def seeded(tmp_path_factory):
    with SqliteStore(tmp_path_factory.mktemp("page")) as store:
        seed(store)
        yield store


class TestPageOnSqlite(PageContract):
    pass
