import os
import shutil
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from goodword.config import Config
from goodword.config.brands import Brand
from goodword.config.wall import Wall as WallSettings
from goodword.controls import apply
from goodword.store.sqlite import SqliteStore
from goodword.wall.server import Wall
from tests.wall.helpers import HTTP_OPTIONS, PATIENCE_S


@pytest.fixture(autouse=True)
def _no_token(monkeypatch):
    monkeypatch.delenv("GOODWORD_TOKEN", raising=False)


@pytest.fixture
def store(tmp_path):
    with SqliteStore(tmp_path / "data") as store:
        yield store


@pytest.fixture
def start_wall(store):
    """Starts a wall that applies controls as `goodword watch` does."""
    with ExitStack() as running:

        def start(port=0, **settings):
            brands = {"Acme": Brand(), "Globex": Brand(competitor=True)}
            config = Config(brands=brands, wall=WallSettings(port=port, **settings))
            wall = Wall(store, config, lambda control: wall.publish(apply(store, control)), print)
            return running.enter_context(wall)

        yield start


@pytest.fixture
def wall(start_wall):
    return start_wall()


@pytest.fixture
def http(wall):
    with httpx.Client(base_url=wall.url, **HTTP_OPTIONS) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, or if the page does something that its own policy forbids."""
    problems = []
    with browser.new_context(viewport={"width": 1600, "height": 900}, locale="en-GB") as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_S * 1000)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield page
    assert not problems
