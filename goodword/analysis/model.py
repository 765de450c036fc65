"""What is asked of a model and what it answers, whether it runs in this process or on Triton."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from goodword.analysis.cleaning import Span
from goodword.config import Config
from goodword.errors import missing_extra
from goodword.records import Entity, Sentiment, Stance


class Request(Struct, frozen=True):
    text: str
    # Where each brand is named. A brand with no spans is one that the post is addressed to.
    brands: dict[str, list[Span]] = {}
    # The text of the post that this one answers.
    premise: str | None = None


class Reading(Struct, frozen=True):
    model: str
    # None, with no brands either, for a post that can't be scored.
    sentiment: Sentiment | None
    brands: dict[str, Sentiment]
    entities: tuple[Entity, ...] = ()
    aspects: tuple[str, ...] = ()
    stance: Stance | None = None


class Model(Protocol):
    def read(self, requests: Sequence[Request]) -> list[Reading]:
        """One reading a request, in order, each independent of the others. May raise UnavailableError."""


def open_model(config: Config) -> Model:
    if config.triton.address:
        with missing_extra("cluster"):
            from goodword.analysis.triton import TritonModel

        return TritonModel(config.triton)
    from goodword.analysis.local import LocalModel

    return LocalModel(Path(config.model) if config.model else None)
