"""The cursors of a feed's networks, kept on its own disk so that an outage of the store stops no feed."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from goodword.config import Config
from goodword.domain.identities import digest
from goodword.domain.retry import retry_forever
from goodword.domain.sources import Cursor
from goodword.store import open_store
from goodword.store.locks import lock_folder
from goodword.store.sqlite import SqliteStore


class Cursors(NamedTuple):
    at_start: Mapping[str, str]
    save: Callable[[Sequence[Cursor]], None]


def _moved(config: Config, networks: Collection[str]) -> dict[str, Cursor]:
    with open_store(config) as store:
        return store.cursors.get(networks)


@contextmanager
def open_cursors(config: Config, networks: Collection[str]) -> Iterator[Cursors]:
    """Lock the networks and load their cursors. A new one resumes from a moved monitor's, if any."""
    if not networks:
        yield Cursors({}, lambda _: None)
        return
    folder = Path(config.data, "feed")
    with ExitStack() as stack:
        for name in networks:
            complaint = f"another feed is reading {name} from {folder}: stop it first"
            stack.enter_context(lock_folder(folder, digest(name), complaint))
        store = stack.enter_context(SqliteStore(folder))
        found = store.cursors.get(networks)
        if config.elasticsearch.url and (new := set(networks) - found.keys()):
            found |= retry_forever(lambda: _moved(config, new))
        yield Cursors({name: cursor.value for name, cursor in found.items()}, store.write)
