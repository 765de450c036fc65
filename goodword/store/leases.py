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

from filelock import FileLock, Timeout
from msgspec.structs import replace

from goodword.config import Config
from goodword.domain.clock import now_ms
from goodword.domain.errors import GoodwordError
from goodword.domain.records import Record
from goodword.store import open_store
from goodword.store.base import Store

RENEW_EVERY_S = 2.0
# A claim that is not renewed for this many turns was left by a process that died.
_TURNS_TO_LAPSE = 3


class Lease(Record, frozen=True, kw_only=True):
    """The lock of a store that has no folder. `time_ms` changes for as long as the holder lives."""

    collection = "claims"
    holder: str
    granted: bool = False


@contextmanager
def lock_folder(folder: Path, name: str, complaint: str) -> Iterator[None]:
    """The system frees the lock when the process ends, however it ends."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(folder / f"{name}.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise GoodwordError(complaint) from None
    try:
        yield
    finally:
        lock.release()


def renew(store: Store, claim: Lease) -> None:
    store.write([replace(claim, time_ms=now_ms())])


def _rivals(store: Store, own: Lease) -> set[Lease]:
    return {claim for claim in store.scan(Lease) if claim.key != own.key}


def _outwait_rivals(store: Store, own: Lease) -> None:
    """Each claimant writes before it looks, so of two that start together, at least one sees the other."""
    renew(store, own)
    rivals = _rivals(store, own)
    lapses_s = time.monotonic() + _TURNS_TO_LAPSE * RENEW_EVERY_S
    while rivals and time.monotonic() < lapses_s:
        time.sleep(RENEW_EVERY_S / 4)
        before, rivals = rivals, _rivals(store, own)
        if living := rivals - before:
            raise GoodwordError(
                f"this store is in use by {living.pop().holder}: "
                "stop that first, or set another elasticsearch.prefix"
            )
    store.write([replace(own, granted=True)], list(rivals))


@contextmanager
def hold_lease(store: Store, command: str) -> Iterator[None]:
    """For the main thread, which gets a SIGTERM if another process takes over, as after a long stall."""
    holder = f"goodword {command} (process {os.getpid()} on {socket.gethostname()})"
    own = Lease(key=uuid.uuid4().hex, time_ms=now_ms(), holder=holder)
    leaving, usurpers = threading.Event(), list[Lease]()

    def hold() -> None:
        while not usurpers and not leaving.wait(RENEW_EVERY_S):
            # The holder's own work reports a store that is down.
            with suppress(GoodwordError):
                usurpers.extend(claim for claim in _rivals(store, own) if claim.granted)
                if usurpers:
                    # Not SIGINT, which a process that was started in the background ignores.
                    _thread.interrupt_main(signal.SIGTERM)
                else:
                    renew(store, replace(own, granted=True))

    holding = threading.Thread(target=hold, name="claim", daemon=True)
    try:
        _outwait_rivals(store, own)
        holding.start()
        yield
    finally:
        leaving.set()
        if holding.is_alive():
            holding.join(RENEW_EVERY_S)
        with suppress(GoodwordError):
            store.write([], [own])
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
        with lock_folder(folder, "watch", complaint), open_store(config) as store:
            yield store
