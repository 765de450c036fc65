"""The sources that a command names, as one stream of batches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from goodword.config import Config
from goodword.domain.errors import GoodwordError
from goodword.domain.sources import API
from goodword.domain.times import SECOND_MS
from goodword.sources.base import Source, SourceOptions
from goodword.sources.batch import Batch, SourceBatch, single_batches
from goodword.sources.files.layouts import new_unpacker
from goodword.sources.files.reader import STANDARD_INPUT, ReadOptions, read_standard_input
from goodword.sources.files.replay import Replay
from goodword.sources.live import Multiplexer
from goodword.sources.registry import NETWORKS, find_network
from goodword.sources.watermarks import WatermarkTracker

_NO_BRAND = "no brand is watched: pass --brand NAME, or list brands in the file that `goodword init` writes"


def _network(name: str, config: Config, once: bool) -> Source | None:
    if not (network := find_network(name)):
        return None
    if not config.brands:
        raise GoodwordError(_NO_BRAND)
    return network.open(SourceOptions(name, config, new_unpacker(), once))


def _file(name: str) -> Path:
    if not Path(name).is_file():
        *others, last = NETWORKS
        raise GoodwordError(f"{name} is not a file: a source is a file, -, {', '.join(others)} or {last}")
    return Path(name)


class Feed:
    """A command's sources, read files first, so that an archive seeds the baselines for live posts."""

    def __init__(
        self,
        sources: Sequence[str],
        options: ReadOptions,
        config: Config,
        speed: float | None = None,
        once: bool = False,
    ) -> None:
        named = {name: _network(name, config, once) for name in dict.fromkeys(sources) if name != "-"}
        self.networks = [source for source in named.values() if source]
        paths = [_file(name) for name in sources if name != "-" and not named[name]]
        self.replay = Replay(paths, options, speed) if paths else None
        self._stdin_options = replace(options, live=True) if "-" in sources else None
        self._config, self._once, self.has_sources = config, once, bool(sources)
        self._lateness_ms = config.alerts.lateness_seconds * SECOND_MS
        # The event time of the posts that come by the API, which counts while no source has one.
        self.pushed = WatermarkTracker(API, self._lateness_ms)

    def _supervised(self, cursors: Mapping[str, str]) -> dict[str, Iterable[SourceBatch]]:
        # Imported here, so that a replay of files never loads the HTTP and websocket libraries.
        from goodword.sources.supervisor import Supervisor
        from goodword.watchlist.watchlist import Watchlist

        watchlist = Watchlist(self._config.brands)
        return {
            source.name: Supervisor(source, watchlist, cursors.get(source.name)).batches(retry=not self._once)
            for source in self.networks
        }

    def _live(self, cursors: Mapping[str, str]) -> Multiplexer:
        sources = self._supervised(cursors) if self.networks else {}
        if self._stdin_options:
            sources[STANDARD_INPUT] = single_batches(read_standard_input(self._stdin_options))
        return Multiplexer(sources, self._lateness_ms, not self._once, self.pushed)

    def batches(self, cursors: Mapping[str, str]) -> Iterator[Batch]:
        """Yield every source's batches, resuming from `cursors`, which are keyed by the source's name."""
        has_brands = bool(self._config.brands)
        for batch in chain(self.replay or (), self._live(cursors)):
            if not has_brands and (posts := [post for post in batch.posts if not post.deleted]):
                if not any(post.brand for post in posts):
                    raise GoodwordError(_NO_BRAND)
                has_brands = True
            yield batch
