"""The lock of a store that has no folder. It works through the interface, so SQLite can stand in."""

import signal
import time

import pytest

from goodword.domain.errors import GoodwordError
from goodword.store.leases import Lease, hold_lease


@pytest.fixture(autouse=True)
def _quick_turns(monkeypatch):
    monkeypatch.setattr("goodword.store.leases.RENEW_EVERY_S", 0.05)


def test_a_second_claim_is_refused_until_the_first_is_given_up(store, monkeypatch):
    monkeypatch.setattr("goodword.store.leases._TURNS_TO_LAPSE", 2000)
    refusal = pytest.raises(GoodwordError, match="in use by goodword watch")
    with hold_lease(store, "watch"), refusal, hold_lease(store, "move"):
        pass
    with hold_lease(store, "move"):
        assert ["move" in claim.holder for claim in store.scan(Lease)] == [True]


def test_the_claim_of_a_dead_process_lapses(store):
    store.write([Lease(key="dead", time_ms=1, holder="a dead process", granted=True)])
    with hold_lease(store, "watch"):
        assert not store.get(Lease, ["dead"])


def test_a_holder_stops_when_another_takes_over(store, request):
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGTERM, before))
    with pytest.raises(GoodwordError, match="the workers took this store over"), hold_lease(store, "watch"):
        store.write([Lease(key="cluster", time_ms=1, holder="the workers", granted=True)])
        while True:
            time.sleep(0.01)
