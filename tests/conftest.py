import os

import pytest
from hypothesis import settings

from goodword.nlp.local import LocalModel
from goodword.store.sqlite import SqliteStore
from tests.browser import browser as browser
from tests.browser import page as page

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

# A developer's own settings must not send the tests to real servers.
for variable in [name for name in os.environ if name.startswith("GOODWORD_")]:
    if variable not in ("GOODWORD_DATASETS", "GOODWORD_SERVICES_CACHE") and not variable.startswith(
        "GOODWORD_TEST_"
    ):
        del os.environ[variable]


@pytest.fixture(autouse=True)
def _away_from_any_configuration_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def model():
    return LocalModel()


@pytest.fixture
def store(tmp_path):
    with SqliteStore(tmp_path / "store") as opened:
        yield opened
