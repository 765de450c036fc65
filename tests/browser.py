"""A real browser, for the wall's page and the report."""

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.common import chromium_path

TIMEOUT_MS = 90_000


@pytest.fixture(scope="module")
def browser():
    if not chromium_path():
        pytest.skip("there is no chromium on PATH")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path())


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, or if the page does something that its own policy forbids."""
    problems = []
    # Its clocks are 5:30 ahead of UTC, so a time that is not local shows.
    settings = {"viewport": {"width": 1600, "height": 900}, "locale": "en-GB", "timezone_id": "Asia/Kolkata"}
    with browser.new_context(**settings) as context:
        page = context.new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield page
    assert not problems
