"""The Faust app and its agents. Run a worker with `faust -A agents worker`."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agents.worker import Worker


@cache
def _app() -> "Worker":
    from agents.worker import configured_worker

    return configured_worker()


def __getattr__(name: str) -> "Worker":
    """Faust asks for `app`. It is made only then, since that reads the settings and contacts Kafka."""
    if name != "app":
        raise AttributeError(name)
    return _app()
