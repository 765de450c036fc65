"""A wall's cache of results. Each key holds the checksums of the mentions behind it, so none can be stale."""

import threading
from collections.abc import Hashable
from contextlib import suppress
from operator import itemgetter
from typing import Any

from cachetools import LRUCache

_MAX_BYTES = 192 * 2**20


class Cache:
    """Safe to call from several threads. When it is full, what was used longest ago goes."""

    def __init__(self, max_bytes: int = _MAX_BYTES) -> None:
        self._entries = LRUCache[Hashable, tuple[Any, int]](max_bytes, getsizeof=itemgetter(1))
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            return self._entries.get(key, (None,))[0]

    def put(self, key: Hashable, value: object, size_bytes: int) -> None:
        # It raises ValueError for a value that is larger than the whole.
        with self._lock, suppress(ValueError):
            self._entries[key] = value, size_bytes
