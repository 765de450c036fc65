import pytest

from tests.sources.stand_ins import TOKEN


@pytest.fixture(autouse=True)
def _tokens_for_the_stand_ins(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for network in ("MASTODON", "X"):
        monkeypatch.setenv(f"GOODWORD_{network}_TOKEN", TOKEN)
