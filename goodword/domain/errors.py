"""The three kinds of failure: stop, retry, and reject one input."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class GoodwordError(Exception):
    """The run must stop. The message is one line that tells the user what to put right."""


class UnavailableError(GoodwordError):
    """A service failed in a way that may pass. The same call can safely be made again."""


class BadRowError(Exception):
    """One input is unusable, and always will be. It becomes a dead letter, and the rest go on."""


@contextmanager
def missing_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into the command that installs what is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        # This Python's pip adds to the Goodword that it has. Another would look the name up in an index.
        command = shlex.join([sys.executable, "-m", "pip", "install", f"goodword[{extra}]"])
        raise GoodwordError(f"this needs {error.name}: run {command}") from error
