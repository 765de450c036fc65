from contextlib import ExitStack

import httpx
import pytest

from goodword.config import Config
from goodword.config.brands import Brand
from goodword.config.wall import Wall as WallSettings
from goodword.pipeline.commands import apply
from goodword.store.sqlite import SqliteStore
from goodword.web.server import Wall
from tests.web.helpers import HTTP_OPTIONS


@pytest.fixture(autouse=True)
def _no_token(monkeypatch):
    monkeypatch.delenv("GOODWORD_TOKEN", raising=False)


@pytest.fixture
def store(tmp_path):
    with SqliteStore(tmp_path / "data") as store:
        yield store


@pytest.fixture
def start_wall(store):
    """Starts a wall that applies commands as `goodword watch` does."""
    with ExitStack() as running:

        def start(port=0, **settings):
            brands = {"Acme": Brand(), "Globex": Brand(competitor=True)}
            config = Config(brands=brands, wall=WallSettings(port=port, **settings))
            wall = Wall(store, config, lambda command: wall.publish(apply(store, command)), print)
            return running.enter_context(wall)

        yield start


@pytest.fixture
def wall(start_wall):
    return start_wall()


@pytest.fixture
def http(wall):
    with httpx.Client(base_url=wall.url, **HTTP_OPTIONS) as client:
        yield client
