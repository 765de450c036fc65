"""One monitor at a time for a store: two would each judge the same minutes, and each send every alert."""

import _thread
import os
import signal
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from goodword.config import Config
from goodword.domain.clock import now_ms
from goodword.domain.errors import GoodwordError
from goodword.domain.records import Lease
from goodword.store import open_store
from goodword.store.base import Store
from goodword.store.locks import MONITOR_LOCK, lock_folder

RENEW_EVERY_S = 2.0
# A lease that is not renewed for this long was left by a process that died.
LAPSE_S = 3 * RENEW_EVERY_S


def _swap(store: Store, own: Lease, expired: Lease | None = None) -> Lease:
    """Store the lease if it is free, ours or the `expired` one, and return the one that stands."""

    def taken(_: str, held: Lease | None) -> Lease | None:
        is_ours = held is not None and held.token == own.token
        return own if is_ours or (own.holder and (not held or not held.holder or held == expired)) else None

    return store.leases.update([own.key], taken).get(own.key, own)


def _acquire(store: Store, own: Lease) -> None:
    first = held = _swap(store, own)
    lapses_s = time.monotonic() + LAPSE_S
    while held.token != own.token:
        if held != first:
            raise GoodwordError(
                f"this store is in use by {held.holder}: stop that first, or set another elasticsearch.prefix"
            )
        time.sleep(RENEW_EVERY_S / 4)
        held = _swap(store, own, first if time.monotonic() >= lapses_s else None)


@contextmanager
def hold_lease(store: Store, command: str) -> Iterator[None]:
    """Hold the store's lease. The main thread gets a SIGTERM if another takes it, as after a long stall."""
    holder = f"goodword {command} (process {os.getpid()} on {socket.gethostname()})"
    own = Lease(time_ms=now_ms(), holder=holder, token=uuid.uuid4().hex)
    leaving, usurpers = threading.Event(), list[Lease]()

    def renew() -> None:
        while not usurpers and not leaving.wait(RENEW_EVERY_S):
            # The holder's own work reports a store that is down.
            with suppress(GoodwordError):
                if (held := _swap(store, replace(own, time_ms=now_ms()))).token != own.token:
                    usurpers.append(held)
                    # Not SIGINT, which a process that was started in the background ignores.
                    _thread.interrupt_main(signal.SIGTERM)

    renewing = threading.Thread(target=renew, name="lease", daemon=True)
    _acquire(store, own)
    try:
        renewing.start()
        yield
    finally:
        leaving.set()
        renewing.join(RENEW_EVERY_S)
        with suppress(GoodwordError):
            _swap(store, replace(own, holder=""))
        if usurpers:
            raise GoodwordError(f"stopped, because {usurpers[0].holder} took this store over")


@contextmanager
def open_alone(config: Config, command: str) -> Iterator[Store]:
    """The store, created if need be, with no other monitor, restore or cluster at work on it."""
    if config.elasticsearch.url:
        with open_store(config) as store, hold_lease(store, command):
            yield store
    else:
        folder = Path(config.data)
        complaint = f"another monitor or a restore is using {folder}: stop it, or pass another --data"
        with open_store(config) as store, lock_folder(folder, MONITOR_LOCK, complaint):
            yield store
