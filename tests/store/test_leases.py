"""The lock of a store that has no folder. It works through the interface, so SQLite can stand in."""

import signal
import time

import pytest

from goodword.domain.errors import GoodwordError
from goodword.domain.records import Lease
from goodword.store.leases import hold_lease


@pytest.fixture(autouse=True)
def _quick_renewals(monkeypatch):
    monkeypatch.setattr("goodword.store.leases.RENEW_EVERY_S", 0.05)
    monkeypatch.setattr("goodword.store.leases.LAPSE_S", 0.15)


def test_a_second_holder_is_refused_until_the_first_is_given_up(store, monkeypatch):
    monkeypatch.setattr("goodword.store.leases.LAPSE_S", 100)
    refusal = pytest.raises(GoodwordError, match="in use by goodword watch")
    with hold_lease(store, "watch"), refusal, hold_lease(store, "move"):
        pass
    with hold_lease(store, "move"):
        assert ["move" in lease.holder for lease in store.scan(Lease)] == [True]


def test_the_lease_of_a_dead_process_lapses(store):
    store.write([Lease(time_ms=1, holder="a dead process", token="dead")])
    with hold_lease(store, "watch"):
        assert ["goodword watch" in lease.holder for lease in store.leases.all()] == [True]


def test_a_holder_stops_when_another_takes_over(store, request):
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGTERM, before))
    with pytest.raises(GoodwordError, match="the workers took this store over"), hold_lease(store, "watch"):
        store.write([Lease(time_ms=1, holder="the workers", token="cluster")])
        while True:
            time.sleep(0.01)
    assert [lease.holder for lease in store.leases.all()] == ["the workers"]
