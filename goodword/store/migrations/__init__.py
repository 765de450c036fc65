"""Numbered migrations, which bring the records of an older format up to date.

SQLite, Elasticsearch, backups and Kafka's messages share one version number and these steps. A new format
takes one module here and one line in _STEPS.
"""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol

from goodword.domain.errors import GoodwordError
from goodword.domain.records import Json
from goodword.store.migrations.v2 import ToVersion2

log = logging.getLogger(__name__)

# Gives all the bodies of one of the old collections.
Read = Callable[[str], Iterable[Json]]
# From a collection and a body to those of the next version, or to None for a record that is dropped.
Upgrade = Callable[[str, Json], tuple[str, Json] | None]


class Step(Protocol):
    """Upgrades the records of one version to the next. It may `read` others to join them with."""

    def __init__(self, read: Read) -> None: ...

    def __call__(self, collection: str, body: Json) -> tuple[str, Json] | None: ...

    def message(self, body: Json) -> Json:
        """Upgrade the body of a message of any topic."""


# By the version that each makes.
_STEPS: dict[int, type[Step]] = {2: ToVersion2}
VERSION = max(_STEPS)
_PROGRESS_SECONDS = 5


def check_version(version: int, what: object, unit: str = "schema") -> None:
    if version > VERSION:
        raise GoodwordError(f"{what} was written by a newer Goodword ({unit} {version}): upgrade")


def upgrade_from(version: int, read: Read) -> Upgrade:
    """Chain the steps after a version, whose records `read` gives."""
    steps = [step(read) for made, step in _STEPS.items() if made > version]

    def upgrade(collection: str, body: Json) -> tuple[str, Json] | None:
        record: tuple[str, Json] | None = collection, body
        for step in steps:
            record = record and step(*record)
        return record

    return upgrade


def upgrade_message(version: int, body: Json) -> Json:
    for made, step in _STEPS.items():
        body = step(lambda _: ()).message(body) if made > version else body
    return body


@contextmanager
def progress(what: object, total: int) -> Iterator[Callable[[int], None]]:
    """Log a migration's start, end and share done. It gives a function to call with each batch's size."""
    done, logged_s = 0, time.monotonic()

    def advance(records: int) -> None:
        nonlocal done, logged_s
        done += records
        if time.monotonic() - logged_s >= _PROGRESS_SECONDS:
            logged_s = time.monotonic()
            log.info("%s", f"Upgraded {done:,} of {total:,} records")

    log.info(
        "%s", f"Upgrading {total:,} records of {what} to format {VERSION}. It is safe to stop and resume"
    )
    yield advance
    log.info("Upgraded %s", what)
