"""Locks on a folder of one machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from goodword.domain.errors import GoodwordError

# Held by a monitor or a restore.
MONITOR_LOCK = "watch"


@contextmanager
def lock_folder(folder: Path, name: str, complaint: str) -> Iterator[None]:
    """Hold a lock, or raise the complaint. The system frees it when the process ends, however it ends."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        held = FileLock(folder / f"{name}.lock").acquire(timeout=0)
    except Timeout:
        raise GoodwordError(complaint) from None
    with held:
        yield
