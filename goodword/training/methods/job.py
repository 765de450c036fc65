"""A method's input: the user's options, the examples and the folder to write."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from goodword.nlp.model_files import SETTINGS
from goodword.training.example import Example


@dataclass(frozen=True)
class Recipe:
    """The user's choices. Each method has its own values for those left as None."""

    method: str = "default"
    variant: str | None = None
    encoder: str | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    rebalance: bool = False
    seed: int = 0
    held_out: float = 0.1


@dataclass(frozen=True)
class Job:
    # With its variant and encoder filled in.
    recipe: Recipe
    examples: list[Example]
    # Where to write. The same job is given the same folder, with its checkpoint, after an interruption.
    folder: Path
    any_language: bool

    def write_settings(self, settings: msgspec.Struct) -> None:
        (self.folder / SETTINGS).write_bytes(msgspec.json.encode(settings))
