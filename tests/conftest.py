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


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


def _fail_skip_in_ci(report):
    """CI has every program and data set, so a skip there would hide a test that no longer runs."""
    if os.environ.get("CI") in ("true", "1") and report.skipped and not hasattr(report, "wasxfail"):
        path, line, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI. {reason} ({path}:{line})"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_skip_in_ci((yield))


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
