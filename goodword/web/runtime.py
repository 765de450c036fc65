"""The settings of the interpreter and the allocator, for a process that serves for months."""

import ctypes
import gc
import platform
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCH_SECONDS = 0.0005
_OBJECTS_A_COLLECTION = 100_000
_SWEEP_SECONDS = 30
# Of glibc's malloc.h.
_M_ARENA_MAX = -8


@contextmanager
def tuned_for_serving() -> Iterator[None]:
    # A request waits this long for the monitor's thread at each call to the store. The default is 5 ms.
    sys.setswitchinterval(_SWITCH_SECONDS)
    # A request makes thousands of objects, and by default would set off several full collections.
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
    if glibc:
        # Otherwise each thread has a heap of its own, which keeps all that its largest result took.
        glibc.mallopt(_M_ARENA_MAX, 1)
    stopped = threading.Event()

    def sweep() -> None:
        while not stopped.wait(_SWEEP_SECONDS):
            gc.collect()
            if glibc:
                glibc.malloc_trim(0)

    threading.Thread(target=sweep, name="sweeper", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
