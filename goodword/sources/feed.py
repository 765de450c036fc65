"""The sources that a command names, as one stream of batches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from goodword.config import Config
from goodword.errors import GoodwordError
from goodword.sources.batch import Batch
from goodword.sources.files import STANDARD_INPUT, ReadOptions, read_standard_input
from goodword.sources.live import live_batches
from goodword.sources.replay import Replay
from goodword.times import SECOND_MS


def existing_file(name: str) -> Path:
    path = Path(name)
    if not path.is_file():
        raise GoodwordError(
            f"{name} is not a file: a source is a CSV or JSON Lines file, or - for standard input"
        )
    return path


class Feed:
    """Files come first, so that an archive seeds the baselines before live posts are judged by them."""

    def __init__(
        self,
        sources: Sequence[str],
        options: ReadOptions,
        config: Config,
        speed: float | None = None,
        once: bool = False,
    ) -> None:
        paths = [existing_file(name) for name in sources if name != "-"]
        self.replay = Replay(paths, options, speed) if paths else None
        self._live: Iterator[Batch] = iter(())
        if "-" in sources:
            rows = read_standard_input(replace(options, live=True))
            self._live = live_batches(
                STANDARD_INPUT, rows, config.alerts.lateness_seconds * SECOND_MS, not once
            )
        self._has_brands = bool(config.brands)

    def __iter__(self) -> Iterator[Batch]:
        for batch in chain(self.replay or (), self._live):
            if batch.posts and not self._has_brands:
                if not any(post.brand for post in batch.posts):
                    raise GoodwordError(
                        "no brand is watched: pass --brand NAME, or list brands in goodword.toml"
                    )
                self._has_brands = True
            yield batch
